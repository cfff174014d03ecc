package boss

import "slices"

// compel marks each edge that points the same way in every graph with the same edges, the
// same colliders and the directions that are fixed, by the first three rules of Meek (UAI 1995).
// An edge's direction is fixed if it comes in marked.
func compel(edges []Edge) {
	into, joined := map[int][]*Edge{}, map[[2]int]*Edge{}
	for i := range edges {
		e := &edges[i]
		into[e.To], joined[[2]int{e.From, e.To}], joined[[2]int{e.To, e.From}] = append(into[e.To], e), e, e
	}
	between := func(a, b *Edge) *Edge { return joined[[2]int{a.From, b.From}] }
	forces := func(other, e *Edge) bool {
		side := between(other, e)
		if side == nil { // they are a collider
			return true
		}
		closesCycle := side.Compelled && side.From == e.From
		return other.Compelled && (closesCycle || slices.ContainsFunc(into[e.To], func(third *Edge) bool {
			return third != other && third != e && between(other, third) == nil && between(e, third) != nil
		}))
	}
	for changed := true; changed; {
		changed = false
		for i := range edges {
			e := &edges[i]
			makesCollider := func(before *Edge) bool { return before.Compelled && joined[[2]int{before.From, e.To}] == nil }
			if !e.Compelled && (slices.ContainsFunc(into[e.From], makesCollider) ||
				slices.ContainsFunc(into[e.To], func(other *Edge) bool { return other != e && forces(other, e) })) {
				e.Compelled, changed = true, true
			}
		}
	}
}
