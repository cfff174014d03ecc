// Package query answers questions about a run from an immutable snapshot of it:
// predictions, budgets, the table of visits and searches.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"causalmed/causal"
	"causalmed/core/folder"
	"causalmed/core/store"
	"causalmed/data"
	"causalmed/train"
)

// Run is a snapshot of a run's folder. It never changes, and is safe for concurrent use.
type Run struct {
	Dir      string
	Manifest folder.Manifest
	Cohort   *data.Cohort
	// Effects is nil until it has been mined.
	Effects *causal.Effects
	// Model holds the weights of the best epoch so far, Epoch. It is nil before the first.
	Model train.Model
	Epoch int
	// Given holds, by patient and visit, the answers of another program. It is nil for our own models.
	Given [][]*train.Prediction
	// Final says that training has ended.
	Final bool
	// Counts returns the training patients' counts, which it builds on first use.
	Counts func() *causal.Counts

	index *atomic.Pointer[Index]
	// search and graphs are nil until the graphs have been mined.
	search   causal.Search
	graphs   func(patient int) []causal.Graph
	budgets  *budgets
	decision train.Decision
	// trained is, in a snapshot of new patients, the run that has the validation patients.
	trained *Run
}

// ErrNotReady reports a question that needs more of the run than there is yet.
var ErrNotReady = errors.New("has not got that far")

// Open loads a run, at whatever stage it is.
func Open(dir string) (*Run, error) { return (&Run{Dir: dir}).Refresh() }

// OpenRecords is Open without the model: it loads the cohort, and its graphs and effects if they are mined.
func OpenRecords(dir string) (*Run, error) {
	manifest, err := folder.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{Dir: dir, Manifest: manifest, index: new(atomic.Pointer[Index])}
	return r, r.loadRecords()
}

// Refresh returns r if the folder holds nothing newer, and otherwise a new snapshot.
func (r *Run) Refresh() (*Run, error) {
	manifest, err := folder.ReadManifest(r.Dir)
	if err != nil {
		return nil, err
	}
	for {
		next, loadErr := r.with(manifest)
		if !folder.IsDamage(loadErr) {
			return next, loadErr
		}
		// A live trainer deletes a checkpoint as soon as it has a better one.
		newer, err := folder.ReadManifest(r.Dir)
		if err != nil || maps.Equal(newer.Files, manifest.Files) {
			return nil, loadErr
		}
		manifest = newer
	}
}

// Ready reports whether the run has a model.
func (r *Run) Ready() bool { return r.Model != nil }

// CheckReady returns ErrNotReady, with what to do, until the run has a model.
func (r *Run) CheckReady() error { return r.need(r.Ready(), "finished epoch") }

// CheckMined returns ErrNotReady, with what to do, until the run has its graphs and effects.
func (r *Run) CheckMined() error {
	return r.need(r.search != nil && r.Effects != nil, "graphs and effects")
}

func (r *Run) need(met bool, what string) error {
	if met {
		return nil
	}
	return fmt.Errorf("%s %w: it has no %s yet. Wait for its trainer, or start one with `causalmed resume --run`", r.Dir, ErrNotReady, what)
}

// Patients returns the positions of the patients in the given splits.
func (r *Run) Patients(splits ...data.Split) []int {
	var positions []int
	for i, patient := range r.Cohort.Patients {
		if slices.Contains(splits, patient.Split) {
			positions = append(positions, i)
		}
	}
	return positions
}

// with loads what the manifest has and r lacks.
func (r *Run) with(manifest folder.Manifest) (*Run, error) {
	next := Run{Dir: r.Dir, index: new(atomic.Pointer[Index])}
	if r.Cohort != nil && r.Manifest.ID() == manifest.ID() && (manifest.Best != nil || !r.Ready()) {
		next = *r
	}
	next.Manifest, next.Final = manifest, manifest.Test != nil
	mined := manifest.Has(folder.GraphsFile) && manifest.Has(folder.EffectsFile) || next.CheckMined() == nil
	modelled := mined && manifest.Best != nil
	var loading errgroup.Group
	var weights store.Weights
	if modelled && next.Epoch != manifest.Best.Number {
		loading.Go(func() (err error) {
			weights, err = next.Weights(manifest.Best.Number)
			return err
		})
	}
	switch err := cmp.Or(next.loadRecords(), next.loadGiven(), loading.Wait()); {
	case err != nil:
		return nil, err
	case !modelled:
	case next.Epoch != manifest.Best.Number:
		return &next, next.loadModel(weights)
	case next.Final == r.Final:
		return r, nil
	}
	return &next, nil
}

// Index searches the cohort. It is built on first use, and later snapshots share it.
func (r *Run) Index() *Index {
	x := r.index.Load()
	if x == nil || x.cohort != r.Cohort {
		x = NewIndex(r.Cohort)
		r.index.Store(x)
	}
	return x
}

func (r *Run) loadGiven() (err error) {
	if r.Given == nil && r.Manifest.Has(folder.ScoresFile) {
		r.Given, err = folder.Load(&r.Manifest, r.Dir, folder.ScoresFile, store.DecodeScores)
	}
	return err
}
