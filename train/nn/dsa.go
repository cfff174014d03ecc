package nn

import (
	"causalmed/causal"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// DSA is dynamic self-adaptive attention (eq. 4-6): each code is weighted by
// the role that it has in its visit's causal graph.
type DSA[F kernel.Float] struct{ Score Linear[F] }

// NewDSA returns the attention for embeddings of the given width.
func NewDSA[F kernel.Float](params *autograd.Params[F], name string, width int) DSA[F] {
	return DSA[F]{NewLinear(params, name, width, 1)}
}

// Groups sorts the codes of a batch by visit and role (eq. 4).
type Groups[F kernel.Float] struct {
	groupOf *kernel.Pattern[F] // a row per code
	seen    *kernel.Pattern[F] // a row per group, which is empty in a blind visit
	visits  *kernel.Pattern[F] // a row per visit, of its groups
}

// NewGroups returns groups without a visit.
func NewGroups[F kernel.Float](t *autograd.Tape[F]) Groups[F] {
	return Groups[F]{t.Pattern(), t.Pattern(), t.Pattern()}
}

// AddVisit appends a visit, given the role of each of its codes. If it is
// blind, all roles get the same weight.
func (g Groups[F]) AddVisit(roles []causal.Role, blind bool) {
	first := int32(g.seen.Rows())
	for _, role := range roles {
		g.groupOf.Pick(first + int32(role))
	}
	for group := first; group < first+causal.NumRoles; group++ {
		if !blind {
			g.seen.Add(group)
		}
		g.seen.EndRow(1)
	}
	g.visits.AddRange(first, first+causal.NumRoles)
	g.visits.EndRow(1)
}

// Forward returns each visit's sum of weighted codes, [visits × width], and the weights,
// [visits·4 × 1]. A role's codes share a weight, so it is their sum that is weighted.
// A role without codes sums to zero and still takes its share.
func (d DSA[F]) Forward(t *autograd.Tape[F], h *autograd.Value[F], groups Groups[F]) (sets, weights *autograd.Value[F]) {
	sums := t.Scatter(t.Zeros(groups.seen.Rows(), h.Cols), h, groups.groupOf)
	weights = t.Softmax(t.Gather(d.Score.Forward(t, sums), groups.seen), causal.NumRoles) // eq. 6
	return t.Gather(t.ScaleRows(sums, weights), groups.visits), weights                   // eq. 5, 11
}
