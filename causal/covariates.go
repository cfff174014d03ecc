package causal

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"causalmed/data"
)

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

// covariateEdges joins a code's terms into one edge for each covariate, with the sign of its strongest.
func (c *Counts) covariateEdges(to data.Code, terms []term) (edges []CovariateEdge) {
	for covariate := range TakenBefore + 1 {
		edge, strongest, found := CovariateEdge{From: covariate, To: to, Required: c.knowledge.on(covariate.Code(), to) == required}, math.Inf(-1), false
		for _, t := range terms {
			if t.covariate != covariate {
				continue
			}
			if found = true; !t.unknown { // that a value is missing is adjusted for, but says nothing of the value
				edge.Gain += t.gain
			}
			if t.gain > strongest && !t.unknown {
				edge.Negative, strongest = t.negative, t.gain
			}
		}
		if found {
			edges = append(edges, edge)
		}
	}
	return edges
}
