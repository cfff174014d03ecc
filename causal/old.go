package causal

import (
	"context"

	"causalmed/data"
)

// Options is replaced by Settings.
type Options struct {
	MinTogether    int
	PriorDeviation float64
}

// DefaultOptions is replaced by DefaultSettings.
func DefaultOptions() Options { return Options{MinTogether: 5, PriorDeviation: 3} }

// NewCounts is replaced by Count.
func NewCounts(cohort *data.Cohort, o Options) *Counts {
	s := DefaultSettings()
	s.Discovery.MinTogether, s.Effects.PriorDeviation = o.MinTogether, o.PriorDeviation
	return Count(cohort, s)
}

// Discover is replaced by Search.
func (c *Counts) Discover(visit *data.Visit) Graph { return c.Search().Graph(visit) }

// Stability is replaced by Search.
func (c *Counts) Stability(ctx context.Context, visit *data.Visit, rounds int, seed uint64) ([]EdgeStability, error) {
	return c.Search().Stability(ctx, visit, rounds, seed)
}

// DiscoverAll is replaced by Graphs.
func (c *Counts) DiscoverAll(ctx context.Context, threads int, progress func(done, total int)) ([][]Graph, error) {
	return Graphs(ctx, c.Search(), c.cohort, threads, progress)
}
