package query

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"causalmed/causal"
	"causalmed/core/folder"
	"causalmed/core/store"
	"causalmed/data"
	"causalmed/data/records"
)

// loadRecords loads those of the cohort, graphs and effects that exist and r lacks.
func (r *Run) loadRecords() error {
	var group errgroup.Group
	var graphs *store.Graphs
	if r.Cohort == nil {
		group.Go(r.loadCohort)
	}
	if r.search == nil && r.Manifest.Has(folder.GraphsFile) {
		graphs = new(store.Graphs)
		group.Go(func() (err error) {
			*graphs, err = folder.Load(&r.Manifest, r.Dir, folder.GraphsFile, store.DecodeGraphs)
			return err
		})
	}
	if r.Effects == nil && r.Manifest.Has(folder.EffectsFile) {
		group.Go(func() (err error) {
			r.Effects, err = folder.Load(&r.Manifest, r.Dir, folder.EffectsFile, store.DecodeEffects)
			return err
		})
	}
	if err := group.Wait(); err != nil || graphs == nil {
		return err
	}
	r.search, r.graphs = causal.Restore(graphs.Network, r.Counts), func(patient int) []causal.Graph { return graphs.Visits[patient] }
	if graphs.Network != nil {
		r.graphs = searching(r.search, r.Cohort)
	}
	return nil
}

// searching finds a patient's graphs whenever it is asked.
func searching(search causal.Search, cohort *data.Cohort) func(patient int) []causal.Graph {
	return func(patient int) []causal.Graph {
		return causal.GraphsOf(context.Background(), search, cohort.Patients[patient].Visits)
	}
}

// searchingOnce is searching for a search of each visit, which is too slow to repeat or to leave to one core.
func searchingOnce(search causal.Search, cohort *data.Cohort) func(patient int) []causal.Graph {
	once := make([]func() []causal.Graph, len(cohort.Patients))
	for i := range once {
		once[i] = sync.OnceValue(func() []causal.Graph {
			ctx, visits := context.Background(), cohort.Patients[i].Visits
			last := &visits[len(visits)-1]
			return slices.Collect(Parallel(ctx, slices.Chunk(visits, 1), func(one []data.Visit) causal.Graph {
				if &one[0] == last {
					return causal.GraphsOf(ctx, search, one)[0]
				}
				return search.Graph(&one[0])
			}))
		})
	}
	return func(patient int) []causal.Graph { return once[patient]() }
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
// cohort, marked data.New. Their graphs come from this run's search.
func (r *Run) WithNewPatients(cohort *data.Cohort) (*Run, error) {
	if err := r.CheckReady(); err != nil {
		return nil, err
	}
	recoded, err := records.Recode(cohort, r.Cohort)
	if err != nil {
		return nil, err
	}
	next := *r
	if next.trained, next.Cohort, next.graphs = r, recoded, searching(r.search, recoded); r.search.Network() == nil {
		next.graphs = searchingOnce(r.search, recoded)
	}
	return &next, nil
}

// Search returns what gives a visit its graph: a recorded, an edited or a new one. It is nil until that is mined.
func (r *Run) Search() causal.Search { return r.search }

// Graphs returns the graph of each visit of a patient, in a run that has a Search.
func (r *Run) Graphs(patient int) []causal.Graph { return r.graphs(patient) }

// Shows reports whether an estimate's figures may be shown. A link that the user required is estimated from however few patients.
func (r *Run) Shows(e causal.Estimate) bool {
	return !e.Required || r.Counts().EnoughEvidence(e.Cause, Drug(e.Drug))
}
