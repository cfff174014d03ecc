package boss

import (
	"cmp"
	"math/bits"
	"slices"

	"causalmed/causal/family"
)

var (
	Promise          = 0.5
	Doubt            = 1.5
	Few              = 4
	Valley           = 20.0
	Expansions, Sets int
)

const (
	// maxParents bounds the parents that the search gives a variable.
	maxParents = 20
	// minGain is the least rise in score that is more than the error of a fit.
	minGain = 1e-6
)

// parentSet is a set of one variable's candidates, a bit for each, with all that has
// been worked out about it.
type parentSet struct {
	members uint64
	score   float64
	// growths lists the candidates that may raise the score, the most promising first.
	growths  []growth
	screened uint64
	// shrunk is what is left when no loss of a parent raises the score.
	shrunk *parentSet
}

type growth struct {
	candidate uint64
	promise   float64
	to        *parentSet // nil until it is tried
}

// parentsAmong returns the parents that a variable takes from some of its candidates. Where
// Andrews et al. start from none, it starts from those that it has and may keep, which
// spares most of the fits. It adds one while that raises the score, then drops one while that does.
func (s *search) parentsAmong(v *node, set *parentSet, allowed uint64) *parentSet {
	if set.members&^allowed != 0 {
		set = s.setOf(v, set.members&allowed)
	}
	for {
		grown := set
		for next := set; next != nil; next = s.grow(v, grown, allowed) {
			grown = next
		}
		if grown == set && bits.OnesCount64(set.members) > Few {
			return set
		}
		if set = s.shrink(v, grown); set == grown {
			return set
		}
	}
}

// grow returns a better set with one more of the allowed candidates, or nil.
func (s *search) grow(v *node, set *parentSet, allowed uint64) *parentSet {
	if fresh := allowed &^ (set.members | set.screened); fresh != 0 {
		s.screen(v, set, fresh)
	}
	for i := range set.growths {
		if g := &set.growths[i]; allowed&g.candidate != 0 {
			if g.to == nil {
				g.to = s.setOf(v, set.members|g.candidate)
			}
			if g.to.score > set.score+minGain {
				return g.to
			}
		}
	}
	return nil
}

func (s *search) shrink(v *node, set *parentSet) *parentSet {
	if set.shrunk != nil {
		return set.shrunk
	}
	var doubtful uint64
	s.cutFor(&v.table, set.members)
	s.cells = v.appendCells(s.cells[:0])
	family.Sort(s.cells)
	for rest := set.members &^ v.required; rest != 0; rest &= rest - 1 {
		if s.scorer.Worth(s.cells, rest&-rest).Least() < Doubt*v.Candidates[bits.TrailingZeros64(rest)].Cost {
			doubtful |= rest & -rest
		}
	}
	best := set
	for rest := doubtful; rest != 0; rest &= rest - 1 {
		if smaller := s.setOf(v, set.members&^(rest&-rest)); smaller.score > best.score {
			best = smaller
		}
	}
	if set.shrunk = best; best != set {
		set.shrunk = s.shrink(v, best)
	}
	return set.shrunk
}

func (s *search) setOf(v *node, members uint64) *parentSet {
	set := v.sets[members]
	if set == nil {
		Sets++
		s.cutFor(&v.table, members)
		s.cells = v.appendCells(s.cells[:0])
		set = &parentSet{members: members, score: s.scorer.Score(s.cells, members, 1+len(v.levels))}
		s.work += 50 * len(s.cells)
		for rest := members; rest != 0; rest &= rest - 1 {
			set.score -= v.Candidates[bits.TrailingZeros64(rest)].Cost
		}
		v.sets[members] = set
	}
	return set
}

// screen lists, without fitting any, those of some further candidates that may raise a set's score.
func (s *search) screen(v *node, set *parentSet, candidates uint64) {
	set.screened |= candidates
	if bits.OnesCount64(set.members) >= maxParents {
		return
	}
	s.cutFor(&v.table, set.members)
	for rest := candidates; rest != 0; rest &= rest - 1 {
		Expansions++
		i := bits.TrailingZeros64(rest)
		if gain, cost := s.worthOf(&v.partition, v.with[i]).Likely(), v.Candidates[i].Cost; gain > Promise*cost {
			set.growths = append(set.growths, growth{candidate: 1 << i, promise: gain - cost})
		}
	}
	slices.SortStableFunc(set.growths, func(a, b growth) int { return cmp.Compare(b.promise, a.promise) })
}

// candidate returns the node of the lowest of some of a variable's candidates.
func (s *search) candidate(v *node, members uint64) *node {
	return &s.nodes[v.Candidates[bits.TrailingZeros64(members)].Variable]
}
