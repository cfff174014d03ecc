package causal

import (
	"context"
	"slices"

	"causalmed/causal/score"
)

// linearCauses chooses a drug's parents by the score of the paper's search, in one
// forward and one backward pass. It has no covariates, and adds required links afterwards.
func (c *Counts) linearCauses(ctx context.Context, drug int32) (*causes, error) {
	found := &causes{judged: c.judgedWith(drug)}
	ranks := c.linkable(found.judged, drug)
	if len(ranks) == 0 {
		return found, nil
	}
	bic := c.linkBIC()
	parents, err := score.Stepwise(ctx, c.scatterOf(append(ranks, drug)), len(ranks), bic)
	for i, cause := range ranks {
		if given := c.rule(cause, drug) == required; given || slices.Contains(parents, i) {
			found.links = append(found.links, link{rank: cause, required: given})
		}
	}
	return found, err
}

// lazyScatter is the scatter matrix of thousands of codes. It computes only the
// rows that a search asks for.
type lazyScatter struct {
	counts   *Counts
	ranks    []int32
	diagonal []float64
	rows     [][]float64
}

func (c *Counts) scatterOf(ranks []int32) *lazyScatter {
	s := &lazyScatter{counts: c, ranks: ranks, rows: make([][]float64, len(ranks))}
	for _, rank := range ranks {
		s.diagonal = append(s.diagonal, c.columns[rank].squares)
	}
	return s
}

func (s *lazyScatter) Diagonal() []float64 { return s.diagonal }

func (s *lazyScatter) Row(variable int) []float64 {
	if s.rows[variable] == nil {
		s.rows[variable] = make([]float64, len(s.ranks))
		for i, rank := range s.ranks {
			s.rows[variable][i] = s.counts.pair(s.ranks[variable], rank).product
		}
	}
	return s.rows[variable]
}
