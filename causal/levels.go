package causal

import (
	"math"
	"slices"

	"causalmed/causal/family"
)

// levelsBy sorts visits into a few equal bands of log odds. It lists the visits of each
// band but the largest. A score that holds a code's level fixed has adjusted for whatever
// set those risks, however many terms that took.
func levelsBy(visits int, risk func(visit int32) float64) [][]int32 {
	// Risks beyond these bounds are as good as certain.
	const least, most = 0.002, 0.98
	logOdds := make([]float64, visits)
	for v := range logOdds {
		p := max(least, min(most, risk(int32(v))))
		logOdds[v] = math.Log(p / (1 - p))
	}
	low := slices.Min(logOdds)
	width := max(0.1, 1.001*(slices.Max(logOdds)-low)/family.MaxLevels)
	levels := make([][]int32, family.MaxLevels)
	for v, value := range logOdds {
		level := int((value - low) / width)
		levels[level] = append(levels[level], int32(v))
	}
	slices.SortStableFunc(levels, func(a, b []int32) int { return len(b) - len(a) })
	return slices.DeleteFunc(levels, func(level []int32) bool { return len(level) == 0 })[1:]
}

// strataLevels sorts the visits by a code's rate in their stratum, or returns nil if the rates
// differ no more than by chance. Each is drawn towards the overall rate as far as chance explains it.
func (c *Counts) strataLevels(rank int32) [][]int32 {
	col, rows, freedom := &c.columns[rank], float64(len(c.visits)), float64(len(c.stratumSizes)-1)
	rate := float64(len(col.visits)) / rows
	if freedom == 0 || rate == 1 {
		return nil
	}
	// Pearson's statistic is the sum of squares between the strata, in units of the variance.
	pearson := (rows*rate*(1-rate) - col.squares) / (rate * (1 - rate))
	if pearson < freedom+2*math.Sqrt(2*freedom) {
		return nil
	}
	priorVisits := rows / float64(len(c.stratumSizes)) * freedom / (pearson - freedom)
	with := make([]float64, len(c.stratumSizes))
	for _, s := range col.strata {
		with[s.stratum] = float64(s.visits)
	}
	return levelsBy(len(c.visits), func(v int32) float64 {
		return (with[c.stratum[v]] + priorVisits*rate) / (float64(c.stratumSizes[c.stratum[v]]) + priorVisits)
	})
}

// visitsOutside returns the visits that are in none of some lists.
func (c *Counts) visitsOutside(lists [][]int32) (visits []int32) {
	listed := make([]bool, len(c.visits))
	for _, list := range lists {
		for _, v := range list {
			listed[v] = true
		}
	}
	for v := range listed {
		if !listed[v] {
			visits = append(visits, int32(v))
		}
	}
	return visits
}
