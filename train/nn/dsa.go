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
	members *kernel.Pattern[F] // a row per visit and role, of its codes
	groupOf *kernel.Pattern[F] // a row per code
}

// NewGroups returns groups without a visit.
func NewGroups[F kernel.Float](t *autograd.Tape[F]) Groups[F] {
	return Groups[F]{t.Pattern(), t.Pattern()}
}

// AddVisit appends a visit, given the role of each of its codes. If it is
// blind, no role sees its codes, so all get the same weight.
func (g Groups[F]) AddVisit(roles []causal.Role, blind bool) {
	firstCode, firstGroup := g.groupOf.Rows(), g.members.Rows()
	for _, role := range roles {
		g.groupOf.Pick(int32(firstGroup + int(role)))
	}
	for group := range causal.Role(causal.NumRoles) {
		for i, role := range roles {
			if role == group && !blind {
				g.members.Add(int32(firstCode + i))
			}
		}
		g.members.EndRow(1)
	}
}

// Forward returns the weighted codes, [codes × width], and the weights,
// [visits·4 × 1]. A role without codes sums to zero and still takes its share.
func (d DSA[F]) Forward(t *autograd.Tape[F], h *autograd.Value[F], groups Groups[F]) (weighted, weights *autograd.Value[F]) {
	sums := t.Gather(h, groups.members)
	weights = t.Softmax(d.Score.Forward(t, sums), causal.NumRoles)    // eq. 6
	return t.ScaleRows(h, t.Gather(weights, groups.groupOf)), weights // eq. 5
}
