package causal

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"causalmed/causal/family"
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
	// Negative says that the code falls with age, or is rarer in men, at its strongest step.
	Negative bool
	// Mixed says that this sign is not the whole story: another step has the opposite one, or the plain records do.
	Mixed bool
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
			edge.Mixed = slices.ContainsFunc(terms, func(t term) bool { return t.covariate == covariate && !t.unknown && t.negative != edge.Negative }) ||
				covariate != TakenBefore && (c.trend(covariate, to) < 0) != edge.Negative
			edges = append(edges, edge)
		}
	}
	return edges
}

// trend is positive if a code's visits are on the whole older, or more often men's, than the others that record it.
func (c *Counts) trend(covariate Covariate, code data.Code) (trend float64) {
	visits := c.columns[c.rank(code)].visits
	recorded, above := family.Count{Rows: int32(len(c.visits)), Outcomes: int32(len(visits))}, []family.Count{}
	for _, column := range c.indicators() {
		if column.covariate == covariate && column.unknown {
			recorded = recorded.Minus(column.count(visits))
		} else if column.covariate == covariate {
			above = append(above, column.count(visits))
		}
	}
	for _, count := range above {
		trend += float64(count.Outcomes)*float64(recorded.Rows) - float64(count.Rows)*float64(recorded.Outcomes)
	}
	return trend
}
