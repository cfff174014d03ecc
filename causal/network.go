package causal

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"causalmed/data"
)

// Network is the causal graph of a whole cohort. It never changes. A nil Network has no edges.
type Network struct {
	// Edges are those among diagnoses and procedures, those among drugs, and any that
	// the user required of a drug. The links are in Effects.
	Edges Graph
	// Covariates are the edges from age and sex to diagnoses and procedures, sorted by To.
	Covariates []CovariateEdge

	// touching lists the positions in Edges of each code's edges.
	touching map[data.Code][]int32
	// kin remembers the answers of Kin, each of which walks much of the graph.
	kinMu sync.Mutex
	kin   map[data.Code]map[data.Code]Part
}

// NewNetwork indexes a cohort's edges, which it sorts in place.
func NewNetwork(edges Graph, covariates []CovariateEdge) *Network {
	slices.SortFunc(edges, compareEnds)
	slices.SortFunc(covariates, compareCovariateEdges)
	n := &Network{Edges: edges, Covariates: covariates, touching: map[data.Code][]int32{}, kin: map[data.Code]map[data.Code]Part{}}
	for i, edge := range edges {
		n.touching[edge.From] = append(n.touching[edge.From], int32(i))
		n.touching[edge.To] = append(n.touching[edge.To], int32(i))
	}
	return n
}

// Around returns the edges that have a code at either end.
func (n *Network) Around(code data.Code) (edges Graph) {
	if n == nil {
		return nil
	}
	for _, i := range n.touching[code] {
		edges = append(edges, n.Edges[i])
	}
	return edges
}

// CovariatesOf returns the edges from age and sex to a diagnosis or procedure.
func (n *Network) CovariatesOf(code data.Code) []CovariateEdge {
	if n == nil {
		return nil
	}
	return covariatesOf(n.Covariates, code)
}

// among returns a visit's part of the network. An edge from one of its drugs to one of
// its other codes is left out, or the answer would shape the model's input.
func (n *Network) among(visit *data.Visit) (graph Graph) {
	for _, kind := range data.Kinds {
		for _, index := range visit.Codes[kind] {
			code := data.Code{Kind: kind, Index: index}
			for _, i := range n.touching[code] {
				if edge := &n.Edges[i]; edge.From == code && !crossesToDrugs(edge.From, edge.To) && visit.Has(edge.To) {
					graph = append(graph, *edge)
				}
			}
		}
	}
	return graph
}

// Detour joins two codes of a visit, which have no edge, through a code that the visit lacks.
type Detour struct {
	A, Via, B data.Code
	// First joins A and Via, and Second joins Via and B. They never both point at Via,
	// since a common effect does not make its causes go together.
	First, Second Edge
	// CommonCause says that both point away from Via. Otherwise they lead from A to B.
	CommonCause bool
}

// Detours returns the detours among a visit's diagnoses and procedures and among its
// drugs. The one whose weaker edge has the most gain comes first.
func (n *Network) Detours(visit *data.Visit) (detours []Detour) {
	if n == nil {
		return nil
	}
	// The edges between each absent code and the visit.
	reaching := map[data.Code]Graph{}
	for _, kind := range data.Kinds {
		for _, index := range visit.Codes[kind] {
			code := data.Code{Kind: kind, Index: index}
			for _, edge := range n.Around(code) {
				if via := edge.other(code); !crossesToDrugs(edge.From, edge.To) && !visit.Has(via) {
					reaching[via] = append(reaching[via], edge)
				}
			}
		}
	}
	for via, edges := range reaching {
		for i, first := range edges {
			for _, second := range edges[i+1:] {
				d := Detour{A: first.other(via), Via: via, B: second.other(via), First: first, Second: second}
				if second.To == via {
					d.A, d.B, d.First, d.Second = d.B, d.A, second, first
				}
				if _, joined := n.Edges.joining(d.A, d.B); !joined && d.Second.From == via {
					d.CommonCause = d.First.From == via
					detours = append(detours, d)
				}
			}
		}
	}
	slices.SortFunc(detours, func(a, b Detour) int {
		return cmp.Or(cmp.Compare(min(b.First.Gain, b.Second.Gain), min(a.First.Gain, a.Second.Gain)), a.A.Compare(b.A), a.B.Compare(b.B), a.Via.Compare(b.Via))
	})
	return detours
}

// Covariate is something other than a code that is known of a visit.
type Covariate uint8

// The covariates. TakenBefore, that the patient's last prescription had the drug, is only ever a cause of that drug.
const (
	Age Covariate = iota // as data.AgeCode
	Sex                  // as data.SexCode
	TakenBefore
)

func (c Covariate) String() string { return [...]string{"age", "sex", "taken before"}[c] }

// Code returns the code by which rules name age or sex.
func (c Covariate) Code() data.Code { return data.Code{Kind: data.Context, Index: int32(c)} }

// CovariateEdge says that a covariate is a cause of a code.
type CovariateEdge struct {
	From Covariate
	To   data.Code
	// Negative says that the code mostly falls with age, or is rarer in men.
	Negative bool
	// Required marks an edge that the user gave.
	Required bool
	// Gain is as an Edge's. At 0 or less the covariate is only adjusted for, and its sign means nothing.
	Gain float64
}

func compareCovariateEdges(a, b CovariateEdge) int {
	return cmp.Or(a.To.Compare(b.To), cmp.Compare(a.From, b.From))
}

func covariatesOf(sorted []CovariateEdge, code data.Code) []CovariateEdge {
	rest := sorted[sort.Search(len(sorted), func(i int) bool { return sorted[i].To.Compare(code) >= 0 }):]
	return slices.Clip(rest[:sort.Search(len(rest), func(i int) bool { return rest[i].To != code })])
}
