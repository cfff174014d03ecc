package boss

import (
	"cmp"
	"math/bits"
	"slices"

	"causalmed/causal/family"
)

// recruit makes candidates of the reserves that would raise a variable's score, given the parents that
// it now has. Those are causes whose effect another path cancels, or a stronger cause drowns.
// So it does with checks that explain an edge away. It reports whether there were any.
func (s *search) recruit() bool {
	type offer struct {
		to *node
		Candidate
		promise float64
	}
	var offers []offer
	var doubted []*node
	for i := range s.nodes {
		v := &s.nodes[i]
		if len(v.Reserves)+len(v.Checks) == 0 || v.parents.Parents == 0 || s.spent() {
			continue
		}
		s.cutRows(v, v.parents.Parents)
		for _, reserve := range v.Reserves {
			if u := &s.nodes[reserve.Variable]; u.given || u.place < v.place {
				if promise := s.worthOf(&s.rows, u.Rows).Likely() - reserve.Cost; promise > 0 {
					offers = append(offers, offer{v, reserve, promise})
				}
			}
		}
		doubted = append(doubted, s.explainedAway(v)...)
		s.restoreRows(v)
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.promise, a.promise) })
	enlarged := make([]bool, len(s.nodes))
	for _, v := range doubted {
		if len(v.Checks) > 0 && len(v.Candidates)+len(v.Checks) <= MaxCandidates {
			v.Candidates, v.Checks, enlarged[v.id] = slices.Concat(v.Candidates, v.Checks), nil, true
		}
	}
	for _, o := range offers {
		from := &s.nodes[o.Variable]
		enlarged[o.to.id] = o.to.promote(from.id) || enlarged[o.to.id]
		enlarged[from.id] = from.promote(o.to.id) || enlarged[from.id]
	}
	s.connect(func(v *node) bool { return enlarged[v.id] })
	return slices.Contains(enlarged, true)
}

// faded is the share of an edge's worth under which the checks have explained it away.
const faded = 0.15

// explainedAway returns both ends of each edge into a variable that fails its checks. The rows must be cut by its parents.
func (s *search) explainedAway(v *node) (ends []*node) {
	if len(v.Checks) == 0 {
		return nil
	}
	before := s.rows.AppendSorted(nil)
	for i, check := range v.Checks {
		s.rows.Cut(s.nodes[check.Variable].Rows, 0, family.MaxLevels<<i)
	}
	after := s.rows.AppendSorted(nil)
	for rest := v.parents.Parents &^ v.required; rest != 0; rest &= rest - 1 {
		if s.scorer.Worth(after, rest&-rest).Likely() < faded*s.scorer.Worth(before, rest&-rest).Likely() {
			ends = append(ends, v, s.candidate(v, rest))
		}
	}
	return ends
}

// promote moves a variable from a node's reserves to its candidates, if it is there and there is room.
func (v *node) promote(variable int) bool {
	at := slices.IndexFunc(v.Reserves, func(c Candidate) bool { return c.Variable == variable })
	if at < 0 || len(v.Candidates) == MaxCandidates {
		return false
	}
	v.Candidates = append(slices.Clip(v.Candidates), v.Reserves[at])
	v.Reserves = slices.Delete(slices.Clone(v.Reserves), at, at+1)
	return true
}

// connect works out who is whose neighbour. The nodes whose candidates are new get a table, and choose their parents again.
func (s *search) connect(isNew func(*node) bool) {
	for i := range s.nodes {
		s.nodes[i].neighbours = s.nodes[i].neighbours[:0]
	}
	for i := range s.nodes {
		v := &s.nodes[i]
		if v.earlier = 0; v.given {
			continue
		}
		for rest := v.everyCandidate(); rest != 0; rest &= rest - 1 {
			u, bit := s.candidate(v, rest), rest&-rest
			if v.Candidates[bits.TrailingZeros64(rest)].Required {
				v.required |= bit
			}
			if u.given || u.place < v.place {
				v.earlier |= bit
			}
			if back := slices.IndexFunc(u.Candidates, func(c Candidate) bool { return c.Variable == v.id }); back >= 0 {
				v.neighbours = append(v.neighbours, neighbour{u, bit, 1 << back})
			} else if !u.given {
				v.neighbours, u.neighbours = append(v.neighbours, neighbour{u, bit, 0}), append(u.neighbours, neighbour{v, 0, bit})
			}
		}
		if isNew(v) {
			v.table = s.tableOf(v)
		}
		if v.parents == nil {
			v.parents = s.setOf(v, v.required, new(parentSet))
		}
		v.parents = s.parentsAmong(v, v.parents, v.earlier)
	}
}

func (v *node) everyCandidate() uint64 { return 1<<len(v.Candidates) - 1 }
