package causal

import (
	"math"
	"slices"

	"causalmed/causal/boss"
	"causalmed/data"
)

// What an arrow needs, in units of log likelihood.
const (
	// leastMargin is the loss from turning an edge that chance could give. It grows with the root
	// of the edge's gain: by a little if the counts of pairs back the arrow, by more if they cannot tell.
	leastMargin, backedNoise, unbackedNoise = 2, 0.25, 2.5
	// leastSupport is the evidence for a collider that backs its arrows.
	leastSupport = 1.5
	// outvote is how many times a dissent the support must be, to overrule it.
	outvote = 3
)

// votes are what the counts of pairs say of an edge's direction. support is the evidence that its target is
// the common effect of its source and its other parents. dissent is the strongest evidence that its source is
// rather a common effect, of the target and some other code.
type votes struct{ support, dissent float64 }

// settleArrows says of each edge that a search found whether it gets an arrowhead, and why.
//
// The score alone is too easily convinced. Where an unrecorded cause joins several codes, no graph is
// true, and the best one owes its directions to chance and to the forms of the score. So the data
// settle an edge that all equivalent graphs agree on only if the plain counts of pairs agree too.
func (t *tier) settleArrows(edges Graph, found []boss.Edge) {
	network, ballots := NewNetwork(slices.Clone(edges), nil), make([]votes, len(edges))
	for i, edge := range edges {
		if edge.From.Kind == edge.To.Kind {
			ballots[i] = t.votesOn(network, edge)
		}
	}
	tolerated := toleratedDissent(edges, ballots)
	var waiting []*Edge
	directed := map[[2]data.Code]bool{}
	for i, ballot := range ballots {
		e, margin, noise := &edges[i], found[i].Margin-leastMargin, math.Sqrt(max(0, edges[i].Gain))
		e.Required = t.knowledge.on(e.From, e.To) == required
		switch {
		case e.From.Kind < e.To.Kind && !e.Required:
			e.Directed, e.Basis = true, ByTiers
		case !t.knowledge.allows(e.To, e.From):
			e.Directed, e.Basis = true, ByUser
		case !found[i].Compelled || margin < backedNoise*noise || ballot.dissent > max(tolerated, ballot.support/outvote):
		case ballot.support >= leastSupport || margin >= unbackedNoise*noise:
			e.Directed = true
		default:
			waiting = append(waiting, e)
		}
		directed[[2]data.Code{e.From, e.To}] = e.Directed
	}
	// An arrow backs the next edge of a chain, since turning that would make a collider.
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(e *Edge) bool {
			e.Directed = slices.ContainsFunc(network.Around(e.From), func(earlier Edge) bool {
				_, joined := network.Edges.joining(earlier.From, e.To)
				return directed[[2]data.Code{earlier.From, e.From}] && !joined
			})
			directed[[2]data.Code{e.From, e.To}] = e.Directed
			return e.Directed
		})
	}
}

// toleratedDissent returns how much dissent is put down to chance. The more edges meet a dissent that
// is beyond chance, the worse a graph fits these records, and the likelier a slight dissent is real.
func toleratedDissent(edges Graph, ballots []votes) float64 {
	const beyondChance, least, most = 3, 0.3, 2.5
	var judged, contested float64
	for i, ballot := range ballots {
		if edges[i].From.Kind == edges[i].To.Kind {
			judged++
		}
		if ballot.dissent > beyondChance {
			contested++
		}
	}
	return max(least, min(most, math.Log(0.1*(judged+1)/contested)))
}

func (t *tier) votesOn(network *Network, e Edge) (v votes) {
	for _, other := range network.Around(e.To) {
		if other.To == e.To && other.From != e.From {
			v.support += max(0, t.colliderEvidence(e.From, e.To, other.From))
		}
	}
	for _, other := range network.Around(e.From) {
		if end := other.other(e.From); end != e.To {
			v.dissent = max(v.dissent, t.colliderEvidence(e.To, e.From, end))
		}
	}
	return v
}

// colliderEvidence is the log likelihood ratio for two neighbours of a middle code being independent,
// against their being joined through it. It takes the visits in which they meet as a Poisson count.
func (t *tier) colliderEvidence(a, middle, b data.Code) float64 {
	met, squares := t.pairOfCodes(a, b), t.columns[t.rank(middle)].squares
	chance := met.chance() * t.clearLift()
	if chance <= 0 || squares == 0 {
		return 0
	}
	through := max(chance/100, chance+t.pairOfCodes(a, middle).product*t.pairOfCodes(middle, b).product/squares)
	return float64(met.together)*math.Log(chance/through) - chance + through
}
