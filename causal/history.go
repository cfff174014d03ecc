package causal

import (
	"cmp"
	"slices"

	"causalmed/causal/family"
)

// continues reports whether the visit after one is of the same patient.
func (c *Counts) continues(v int32) bool {
	return int(v+1) < len(c.patient) && c.patient[v+1] == c.patient[v]
}

// hadBefore returns the visits whose patient had a code at the counted visit before.
func (c *Counts) hadBefore(rank int32) (visits []int32) {
	for _, v := range c.columns[rank].visits {
		if c.continues(v) {
			visits = append(visits, v+1)
		}
	}
	return visits
}

// history returns the columns that tell a lasting code's past: the visits after one that had it, and
// the first visits if their rate is their own. A code that does not last has none.
func (c *Counts) history(rank int32) [][]int32 {
	visits, after := c.columns[rank].visits, c.hadBefore(rank)
	first, again := family.Count{Rows: int32(len(c.firstVisits))}, family.Count{Rows: int32(len(after))}
	for i, v := range visits {
		if v == 0 || !c.continues(v-1) {
			first.Outcomes++
		} else if i > 0 && visits[i-1] == v-1 {
			again.Outcomes++
		}
	}
	rest := family.Count{Rows: int32(len(c.visits)), Outcomes: int32(len(visits))}.Minus(again)
	differs := func(part, other family.Count) bool {
		return part.Likelihood()+other.Likelihood()-part.Plus(other).Likelihood() > c.indicatorCost(rank)
	}
	switch {
	case !differs(again, rest):
		return nil
	case differs(first, rest.Minus(first)):
		return [][]int32{after, c.firstVisits}
	}
	return [][]int32{after}
}

// onsets returns the columns that tell whether a drug's two strongest causes are there, and whether they are new.
// A new disease starts all its drugs at once, which a drug's levels of risk do not show.
func (c *Counts) onsets(drug int32) (columns [][]int32) {
	links := slices.SortedStableFunc(slices.Values(c.causesOf(drug).links), func(a, b link) int { return cmp.Compare(b.Gain, a.Gain) })
	for _, link := range links[:min(2, len(links))] {
		columns = append(columns, c.columns[link.rank].visits)
		if before := c.hadBefore(link.rank); len(before) > 0 {
			columns = append(columns, before)
		}
	}
	return columns
}

// measurePersistence also finds the first visits. It works over the ordered pairs of one patient's visits.
func (c *Counts) measurePersistence() {
	stays, pairs := make([]float64, len(c.cohort.Patients)), 0.0
	for v, patient := range c.patient {
		if stays[patient] == 0 {
			c.firstVisits = append(c.firstVisits, int32(v))
		}
		pairs += 2 * stays[patient]
		stays[patient]++
	}
	c.repeats = pairs / float64(max(1, len(c.visits)))
	for rank := range c.columns {
		col := &c.columns[rank]
		var first, both, earlier float64 // pairs whose first visit has the code, and whose second has too
		for i, v := range col.visits {
			if earlier++; i == 0 || c.patient[v] != c.patient[col.visits[i-1]] {
				earlier = 0
			}
			first, both = first+stays[c.patient[v]]-1, both+2*earlier
		}
		if first > 0 && first < pairs {
			col.persistence = max(0, (both/first-first/pairs)/(1-first/pairs))
		}
	}
}
