package causal

import (
	"math"
	"slices"

	"causalmed/data"
)

// ageSteps are the ages, in years, at which a risk may change.
var ageSteps = [...]float32{2, 12, 18, 30, 40, 50, 60, 70, 80}

// indicator is a 0/1 column that stands for a part of a covariate: an age of so many years or
// more, being male, or that either is unknown. A code takes as many of age's steps as it needs.
type indicator struct {
	covariate Covariate
	// unknown marks the column of the visits that lack the covariate.
	unknown bool
	visits  []int32
	// position is its place among the cohort's indicators.
	position int
	// required says that a code must take it.
	required bool
}

// findIndicators returns those of age and sex that tell some training visits from others.
func (c *Counts) findIndicators() (found []indicator) {
	add := func(column indicator, holds func(*data.Visit) bool) {
		for v, visit := range c.visits {
			if holds(visit) {
				column.visits = append(column.visits, int32(v))
			}
		}
		repeats := len(found) > 0 && slices.Equal(found[len(found)-1].visits, column.visits)
		if size := len(column.visits); !repeats && min(size, len(c.visits)-size) >= max(1, c.settings.Discovery.MinTogether) {
			column.position = len(found)
			found = append(found, column)
		}
	}
	for _, step := range ageSteps {
		add(indicator{covariate: Age}, func(v *data.Visit) bool { return v.HasAge && v.Age >= step })
	}
	add(indicator{covariate: Age, unknown: true}, func(v *data.Visit) bool { return !v.HasAge })
	add(indicator{covariate: Sex}, func(v *data.Visit) bool { return v.Sex == data.Male })
	add(indicator{covariate: Sex, unknown: true}, func(v *data.Visit) bool { return v.Sex == data.UnknownSex })
	return found
}

// indicatorsFor returns the indicators that the user allows to be causes of a code. Of a covariate
// that is required, it marks the one that tells most about the code.
func (c *Counts) indicatorsFor(rank int32) (allowed []indicator) {
	col := &c.columns[rank]
	for _, covariate := range [...]Covariate{Age, Sex} {
		ruling, best, most := c.knowledge.on(covariate.Code(), col.code), -1, -1.0
		for _, column := range c.indicators() {
			if column.covariate != covariate || ruling == forbidden {
				continue
			}
			if allowed = append(allowed, column); ruling == required {
				share, both := float64(len(column.visits))/float64(len(c.visits)), 0.0
				for _, v := range col.visits {
					if _, has := slices.BinarySearch(column.visits, v); has {
						both++
					}
				}
				if z := math.Abs(both-share*float64(len(col.visits))) / math.Sqrt(share*(1-share)); z > most {
					best, most = len(allowed)-1, z
				}
			}
		}
		if best >= 0 {
			allowed[best].required = true
		}
	}
	return allowed
}

// indicatorCost is the penalty of an indicator: the plain BIC's, since there are few to pick
// from, and since one too many does less harm than a common cause left out.
func (c *Counts) indicatorCost() float64 {
	return c.settings.Discovery.Penalty * math.Log(float64(len(c.visits))) / 2
}

// term is an indicator that is a cause of a code.
type term struct {
	indicator
	negative bool
	gain     float64
}

// covariateEdges joins a code's terms into one edge for each covariate, with the sign of its strongest.
func (c *Counts) covariateEdges(to data.Code, terms []term) (edges []CovariateEdge) {
	for covariate := range TakenBefore + 1 {
		edge, strongest, found := CovariateEdge{From: covariate, To: to, Required: c.knowledge.on(covariate.Code(), to) == required}, math.Inf(-1), false
		for _, t := range terms {
			if t.covariate != covariate {
				continue
			}
			if edge.Gain, found = edge.Gain+t.gain, true; t.gain > strongest && !t.unknown {
				edge.Negative, strongest = t.negative, t.gain
			}
		}
		if found {
			edges = append(edges, edge)
		}
	}
	return edges
}
