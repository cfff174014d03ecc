package query

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"causalmed/causal"
	"causalmed/core/folder"
	"causalmed/core/settings"
	"causalmed/core/store"
	"causalmed/data"
	"causalmed/data/records"
)

// loadRecords loads those of the cohort, graphs and effects that exist and r lacks.
func (r *Run) loadRecords() error {
	var group errgroup.Group
	var graphs store.Graphs
	if r.Cohort == nil {
		group.Go(r.loadCohort)
	}
	if r.Graphs == nil && r.Manifest.Has(folder.GraphsFile) {
		group.Go(func() (err error) {
			graphs, err = folder.Load(&r.Manifest, r.Dir, folder.GraphsFile, store.DecodeGraphs)
			return err
		})
	}
	if r.Effects == nil && r.Manifest.Has(folder.EffectsFile) {
		group.Go(func() (err error) {
			r.Effects, err = folder.Load(&r.Manifest, r.Dir, folder.EffectsFile, store.DecodeEffects)
			return err
		})
	}
	err := group.Wait()
	if err != nil || r.Graphs != nil {
		return err
	}
	r.search, r.Graphs = causal.Restore(graphs.Network, r.Counts), graphs.Visits
	if graphs.Network != nil {
		r.Graphs, err = causal.Graphs(context.Background(), r.search, r.Cohort, settings.Threads(0), nil)
	}
	return err
}

func (r *Run) loadCohort() error {
	cohort, err := folder.Load(&r.Manifest, r.Dir, folder.CohortFile, store.DecodeCohort)
	if err != nil {
		return err
	}
	cohort.About = r.Manifest.Cohort.About
	options := r.Manifest.Settings.Causal
	r.Cohort, r.Counts = cohort, sync.OnceValue(func() *causal.Counts { return causal.Count(cohort, options) })
	return nil
}

// WithNewPatients returns a snapshot whose only patients are those of another
// cohort, marked data.New, with their graphs discovered from this run's counts.
func (r *Run) WithNewPatients(ctx context.Context, cohort *data.Cohort) (*Run, error) {
	if err := r.CheckReady(); err != nil {
		return nil, err
	}
	recoded, err := records.Recode(cohort, r.Cohort)
	if err != nil {
		return nil, err
	}
	next := *r
	next.trained, next.Cohort = r, recoded
	next.Graphs, err = causal.Graphs(ctx, r.Search(), next.Cohort, settings.Threads(0), nil)
	return &next, err
}

// Search returns what gives a visit its graph: a recorded, an edited or a new one.
func (r *Run) Search() causal.Search { return r.search }
