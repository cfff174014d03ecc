package explain

import (
	"slices"

	"causalmed/causal"
	"causalmed/data"
)

// truth holds the edges that generated a synthetic cohort, by their source. It
// is empty for any other cohort, and then judges nothing.
type truth map[data.Code][]data.TrueEdge

func truthOf(cohort *data.Cohort) truth {
	known := truth{}
	for _, edge := range cohort.Truth {
		known[edge.Source] = append(known[edge.Source], edge)
	}
	return known
}

// strength is negative for a cause that prevents, and 0 where there is no edge.
func (t truth) strength(from, to data.Code) float64 {
	for _, edge := range t[from] {
		if edge.Target == to {
			return edge.Strength
		}
	}
	return 0
}

func (t truth) has(from, to data.Code) bool { return t.strength(from, to) != 0 }

// leadsTo reports whether true edges lead from one code to another. A path to a
// drug may pass only through drugs, since adjustment should have closed any other.
func (t truth) leadsTo(from, to data.Code) bool {
	reached := []data.Code{from}
	for i := 0; i < len(reached); i++ {
		for _, edge := range t[reached[i]] {
			if (edge.Target.Kind == data.Medication) == (to.Kind == data.Medication) && !slices.Contains(reached, edge.Target) {
				reached = append(reached, edge.Target)
			}
		}
	}
	return slices.Contains(reached, to)
}

// edge judges a discovered edge. One with no direction is true either way round.
func (t truth) edge(edge causal.Edge) Verdict {
	switch backward := t.has(edge.To, edge.From); {
	case len(t) == 0:
		return Unjudged
	case t.has(edge.From, edge.To), backward && !edge.Directed:
		return True
	case backward:
		return Reversed
	case t.leadsTo(edge.From, edge.To), !edge.Directed && t.leadsTo(edge.To, edge.From):
		return Indirect
	}
	return False
}

// link judges a pair by its estimate, which is zero if it has none.
func (t truth) link(cause, drug data.Code, estimate causal.Estimate) Verdict {
	switch strength := t.strength(cause, drug); {
	case len(t) == 0, !estimate.Linked && strength == 0:
		return Unjudged
	case !estimate.Linked:
		return Missed
	case strength*estimate.Effect > 0:
		return True
	case strength == 0 && t.leadsTo(cause, drug):
		return Indirect
	}
	return False
}

// missed returns the true edges among the codes that were found in neither direction.
func (t truth) missed(edges []Edge, codes []data.Code) []Edge {
	var missed []Edge
	found, places := byEnds(edges), map[data.Code]int{}
	for place, code := range codes {
		places[code] = place
	}
	for _, from := range codes {
		first := len(missed)
		for _, edge := range t[from] {
			_, among := places[edge.Target]
			if _, joined := found[endsOf(from, edge.Target)]; among && !joined && edge.Strength != 0 {
				missed = append(missed, Edge{Edge: causal.Edge{From: from, To: edge.Target, Directed: true}, Verdict: Missed})
			}
		}
		slices.SortFunc(missed[first:], func(a, b Edge) int { return places[a.To] - places[b.To] })
	}
	return missed
}

// ends are those of an edge, whichever way it points.
type ends [2]data.Code

func endsOf(a, b data.Code) ends {
	if a.Compare(b) > 0 {
		return ends{b, a}
	}
	return ends{a, b}
}
