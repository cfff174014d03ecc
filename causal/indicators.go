package causal

import (
	"math"
	"slices"

	"causalmed/causal/family"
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
	holds   []bool // by visit
	// position is its place among the cohort's indicators.
	position int
	// required says that a code must take it.
	required bool
}

// findIndicators returns those of age and sex that tell some training visits from others.
func (c *Counts) findIndicators() (found []indicator) {
	add := func(column indicator, holds func(*data.Visit) bool) {
		column.holds = make([]bool, len(c.visits))
		for v, visit := range c.visits {
			if column.holds[v] = holds(visit); column.holds[v] {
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

// maxSteps bounds the steps of one covariate that are offered to a code.
const maxSteps = 4

// indicatorsFor returns the indicators that may be causes of a code. Of each covariate that the
// user allows, those are the ones that best divide the code's visits from the others, while they
// divide them at all. If the user requires the covariate, the first of them is required.
func (c *Counts) indicatorsFor(rank int32) (allowed []indicator) {
	for _, covariate := range [...]Covariate{Age, Sex} {
		ruling := c.knowledge.on(covariate.Code(), c.columns[rank].code)
		// The covariate's indicators are nested or disjoint, so each divides one band of it in two.
		var columns []indicator
		counts := []family.Count{{Rows: int32(len(c.visits)), Outcomes: int32(len(c.columns[rank].visits))}}
		for _, column := range c.indicators() {
			if column.covariate == covariate && ruling != forbidden {
				columns, counts = append(columns, column), append(counts, column.count(c.columns[rank].visits))
			}
		}
		taken := make([]bool, len(columns))
		for step := range min(maxSteps, len(columns)) {
			best, most := -1, math.Inf(-1)
			for i := range columns {
				taken[i] = !taken[i]
				if gain := banded(counts, columns, taken); taken[i] && gain > most {
					best, most = i, gain
				}
				taken[i] = !taken[i]
			}
			if columns[best].required = ruling == required && step == 0; !columns[best].required && most-banded(counts, columns, taken) < c.indicatorCost(rank)/2 {
				break
			}
			taken[best], allowed = true, append(allowed, columns[best])
		}
	}
	return allowed
}

// banded returns the likelihood of a code with a rate for each band between the columns that are taken.
// counts has all the visits first, and then each column's.
func banded(counts []family.Count, columns []indicator, taken []bool) (likelihood float64) {
	var above, unknown family.Count
	for i, column := range slices.Backward(columns) {
		if taken[i] && column.unknown {
			unknown = counts[i+1]
		} else if taken[i] {
			likelihood, above = likelihood+counts[i+1].Minus(above).Likelihood(), counts[i+1]
		}
	}
	return likelihood + unknown.Likelihood() + counts[0].Minus(above).Minus(unknown).Likelihood()
}

// count returns the indicator's visits, and how many of them are among some others.
func (i indicator) count(others []int32) family.Count {
	count := family.Count{Rows: int32(len(i.visits))}
	for _, v := range others {
		if i.holds[v] {
			count.Outcomes++
		}
	}
	return count
}

// indicatorCost is the penalty of an indicator as a cause of a code. It is the plain BIC's, since there are few to
// pick from, and since one too many does less harm than a common cause left out. A patient's age and sex
// are the same at each visit, so their further visits say as little of them as of a lasting code.
func (c *Counts) indicatorCost(rank int32) float64 {
	return c.settings.Discovery.Penalty * math.Log(float64(len(c.visits))) / 2 * (1 + c.repeats*c.columns[rank].persistence)
}

// term is an indicator that is a cause of a code.
type term struct {
	indicator
	negative bool
	gain     float64
}
