package session

import (
	"context"
	"sync"

	"causalmed/core/explain"
	"causalmed/core/folder"
	"causalmed/core/pipeline"
	"causalmed/core/query"
	"causalmed/core/report"
	"causalmed/data"
)

// Store is all that the explorer asks of run folders. Any call may be slow.
type Store interface {
	List() ([]folder.Listing, error)
	// Follow returns a function that reads a run's status as it is by then.
	Follow(dir string) func() folder.Listing
	Open(dir string) (Run, error)
	Stop(dir string) error
	Resume(dir string) error
	Save(e *explain.Explanation, format report.Format) (path string, err error)
}

// Run is all that the explorer asks of a snapshot of a run, as package explain
// answers it. Only Ready, Diagnoses and Matched are quick enough for a key press.
type Run interface {
	// Refresh returns the same Run if nothing is newer.
	Refresh() (Run, error)
	Ready() bool
	Diagnoses(q query.Question) []query.Term
	Matched(q query.Question, text string) []query.Term

	Rows() []query.Row
	ScoredRows(ctx context.Context) ([]query.Row, error)
	Filter(rows []query.Row, text string) []query.Row
	Having(rows []query.Row, code data.Code) []query.Row
	Codes(text string) []query.Match
	Atlas(code data.Code) (*explain.Entry, error)

	Locate(patient, visit string) (query.Question, error)
	Visit(q query.Question) (*explain.Explanation, error)
	WithReasons(ctx context.Context, e *explain.Explanation) (*explain.Explanation, error)
	WithStability(ctx context.Context, e *explain.Explanation) (*explain.Explanation, error)
	// TradeOff is measured on validation patients, since the user chooses a budget by it.
	TradeOff(ctx context.Context) (query.TradeOff, error)
}

// Disk is the Store of real run folders.
type Disk struct {
	// Threads is for the trainers that it starts.
	Threads int
}

// List returns the user's runs.
func (Disk) List() ([]folder.Listing, error) { return folder.List() }

// Follow tails a run's log.
func (Disk) Follow(dir string) func() folder.Listing {
	monitor := folder.NewMonitor(dir)
	listing := folder.Listing{Dir: dir}
	return func() folder.Listing {
		if listing.Manifest.Format == 0 {
			if listing.Manifest, listing.Err = folder.ReadManifest(dir); listing.Err != nil {
				return listing
			}
		}
		listing.Status, listing.Err = monitor.Poll()
		return listing
	}
}

// Open loads a run.
func (Disk) Open(dir string) (Run, error) {
	r, err := query.Open(dir)
	if err != nil {
		return nil, err
	}
	return newSnapshot(r), nil
}

// Stop waits for a run's trainer to stop.
func (Disk) Stop(dir string) error { return folder.Stop(dir) }

// Resume starts a trainer that outlives the explorer.
func (d Disk) Resume(dir string) error { return pipeline.Launch(dir, d.Threads) }

// Save writes a new file in the working folder.
func (Disk) Save(e *explain.Explanation, format report.Format) (string, error) {
	return report.Save(".", e, format)
}

type snapshot struct {
	run   *query.Run
	index func() *query.Index
}

func newSnapshot(r *query.Run) *snapshot {
	cohort := r.Cohort
	return &snapshot{r, sync.OnceValue(func() *query.Index { return query.NewIndex(cohort) })}
}

func (s *snapshot) Refresh() (Run, error) {
	next, err := s.run.Refresh()
	switch {
	case err != nil:
		return nil, err
	case next == s.run:
		return s, nil
	case next.Cohort == s.run.Cohort:
		return &snapshot{next, s.index}, nil
	}
	return newSnapshot(next), nil
}

func (s *snapshot) Diagnoses(q query.Question) []query.Term {
	var terms []query.Term
	for _, index := range s.run.Cohort.Patients[q.Patient].Visits[q.Visit].Codes[data.Diagnosis] {
		terms = append(terms, query.TermOf(s.run.Cohort, data.Code{Kind: data.Diagnosis, Index: index}))
	}
	return terms
}

func (s *snapshot) Matched(q query.Question, text string) []query.Term {
	return query.Matched(s.run.Cohort, q, text)
}

func (s *snapshot) Ready() bool                     { return s.run.Ready() }
func (s *snapshot) Rows() []query.Row               { return query.Rows(s.run) }
func (s *snapshot) Codes(text string) []query.Match { return s.index().Codes(text) }

func (s *snapshot) ScoredRows(ctx context.Context) ([]query.Row, error) {
	return query.ScoredRows(ctx, s.run)
}

func (s *snapshot) Filter(rows []query.Row, text string) []query.Row {
	return s.index().Filter(rows, text)
}

func (s *snapshot) Having(rows []query.Row, code data.Code) []query.Row {
	return s.index().Having(rows, code)
}

func (s *snapshot) Atlas(code data.Code) (*explain.Entry, error) { return explain.Atlas(s.run, code) }

func (s *snapshot) Locate(patient, visit string) (query.Question, error) {
	return query.Locate(s.run, patient, visit)
}

func (s *snapshot) Visit(q query.Question) (*explain.Explanation, error) {
	return explain.Visit(s.run, q)
}

func (s *snapshot) WithReasons(ctx context.Context, e *explain.Explanation) (*explain.Explanation, error) {
	return explain.WithReasons(ctx, s.run, e)
}

func (s *snapshot) WithStability(ctx context.Context, e *explain.Explanation) (*explain.Explanation, error) {
	return explain.WithStability(ctx, s.run, e)
}

func (s *snapshot) TradeOff(ctx context.Context) (query.TradeOff, error) {
	return s.run.TradeOff(ctx, data.Validation)
}
