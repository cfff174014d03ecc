package boss

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

var Tucks = 2
var Moves int

// node is a variable during the search. Only its order against its neighbours matters,
// so a place is a number, and a move costs the same however many variables there are.
type node struct {
	Variable
	id int
	// given says that its own causes are not sought, and that it comes before all others.
	given bool
	table
	required uint64
	sets     map[uint64]*parentSet
	// neighbours are the free variables that are its candidates, or have it as one.
	neighbours []neighbour

	standing
	queued bool
}

// standing is the part of a node that a move changes.
type standing struct {
	place float64
	// earlier has a bit for each candidate that comes before the node.
	earlier uint64
	parents *parentSet
}

type neighbour struct {
	*node
	// mine is the neighbour's bit among this node's candidates, and theirs the reverse. One may be 0.
	mine, theirs uint64
}

// change records a node's standing before it was changed, so that a trial can be undone.
type change struct {
	node *node
	was  standing
}

// set changes a node's standing. If that changes its parents, it queues all who may now want to move.
func (s *search) set(v *node, place float64, earlier uint64, start *parentSet) {
	was := v.standing
	s.changes = append(s.changes, change{v, was})
	v.standing = standing{place, earlier, s.parentsAmong(v, start, earlier)}
	if v.parents != was.parents {
		s.score += v.parents.score - was.parents.score
		s.enqueue(v)
		unsettled := v.parents.members | was.parents.members
		if bits.OnesCount64(unsettled) > Few {
			unsettled = v.parents.members ^ was.parents.members
		}
		for rest := unsettled; rest != 0; rest &= rest - 1 {
			s.enqueue(s.candidate(v, rest))
		}
	}
}

func (s *search) enqueue(v *node) {
	if !v.queued && !v.given {
		v.queued, s.queue = true, append(s.queue, v)
	}
}

// put gives a node a new place.
func (s *search) put(v *node, place float64, start *parentSet) {
	earlier := v.earlier
	for _, u := range v.neighbours {
		if (u.place < place) != (u.place < v.place) {
			earlier ^= u.mine
			s.set(u.node, u.place, u.earlier^u.theirs, u.parents)
		}
	}
	s.set(v, place, earlier, start)
}

// between returns a place after low and before high, either of which may be infinite.
// It is drawn at random, so that no two nodes come to share one.
func (s *search) between(low, high float64) float64 {
	if math.IsInf(low, 0) {
		low = high - 1
	} else if math.IsInf(high, 0) {
		high = low + 1
	}
	return low + (high-low)*(0.25+s.random.Float64()/2)
}

// improve moves a node to the place among its neighbours that scores best. It passes
// no neighbour that a required edge or the present trial ties it to.
func (s *search) improve(v *node) {
	Moves++
	slices.SortFunc(v.neighbours, func(a, b neighbour) int { return cmp.Compare(a.place, b.place) })
	now, _ := slices.BinarySearchFunc(v.neighbours, v.place, func(u neighbour, place float64) int { return cmp.Compare(u.place, place) })
	s.work += 50 * len(v.neighbours)
	best, bestGain, bestParents := now, minGain, v.parents
	for _, way := range [...]struct{ first, step int }{{now - 1, -1}, {now, +1}} {
		earlier, parents, others := v.earlier, v.parents, 0.0
		for i := way.first; i >= 0 && i < len(v.neighbours) && !s.tied(v, v.neighbours[i]); i += way.step {
			u := v.neighbours[i]
			earlier ^= u.mine
			others += s.parentsAmong(u.node, u.parents, u.earlier^u.theirs).score - u.parents.score
			parents = s.parentsAmong(v, parents, earlier)
			if gain := others + parents.score - v.parents.score; gain > bestGain {
				best, bestGain, bestParents = i+max(0, way.step), gain+minGain, parents
			} else if gain < -Valley {
				break
			}
		}
	}
	if best == now {
		return
	}
	low, high := math.Inf(-1), math.Inf(1)
	if best > 0 {
		low = v.neighbours[best-1].place
	}
	if best < len(v.neighbours) {
		high = v.neighbours[best].place
	}
	if place := s.between(low, high); low < place && place < high {
		s.put(v, place, bestParents)
	}
}

func (s *search) tied(v *node, u neighbour) bool {
	return v.required&u.mine != 0 || u.required&u.theirs != 0 || s.pinned == [2]*node{v, u.node} || s.pinned == [2]*node{u.node, v}
}

// settle improves the queued nodes, and those that their moves unsettle, until none moves.
func (s *search) settle() {
	for i := 0; i < len(s.queue); i++ {
		if s.queue[i].queued = false; !s.spent() {
			s.improve(s.queue[i])
		}
	}
	s.queue = s.queue[:0]
}

// challenge looks for the best order in which an edge's target comes before its source, and
// returns what that loses. An order that gains is kept, which gets the search out of
// optima that no move of one node can leave.
func (s *search) challenge(from, to *node) (loss float64) {
	loss = math.Inf(1)
	for _, way := range []float64{-1, +1}[:Tucks] {
		before := s.score
		s.changes, s.pinned = s.changes[:0], [2]*node{from, to}
		if way < 0 {
			s.tuck(to, from, way)
		} else {
			s.tuck(from, to, way)
		}
		s.settle()
		s.pinned = [2]*node{}
		if to.place < from.place {
			if loss = min(loss, before-s.score); loss < -minGain {
				return loss
			}
		}
		for _, c := range slices.Backward(s.changes) {
			c.node.standing = c.was
		}
		s.score = before
	}
	return loss
}

// tuck moves v just past another node: backward if way is -1, with those of its ancestors
// that lie between them, or forward with its descendants (Lam, Andrews and Ramsey, UAI 2022).
// It does nothing if that would turn a required edge.
func (s *search) tuck(v, past *node, way float64) {
	moving := []*node{v}
	for i := 0; i < len(moving); i++ {
		w := moving[i]
		for _, u := range w.neighbours {
			child, bit := w, u.mine
			if way > 0 {
				child, bit = u.node, u.theirs
			}
			if u.node == past && child.required&bit != 0 {
				return
			}
			if child.parents.members&bit != 0 && way*u.place < way*past.place && !slices.Contains(moving, u.node) {
				moving = append(moving, u.node)
			}
		}
	}
	slices.SortFunc(moving, func(a, b *node) int { return cmp.Compare(way*b.place, way*a.place) })
	for _, w := range moving {
		next := math.Inf(1) // times way: the first of its neighbours beyond past
		for _, u := range w.neighbours {
			if way*u.place > way*past.place {
				next = min(next, way*u.place)
			}
		}
		place := s.between(way*past.place, next)
		if place <= way*past.place || place >= next {
			return
		}
		s.put(w, way*place, w.parents)
	}
}
