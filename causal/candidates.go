package causal

import (
	"cmp"
	"context"
	"math"
	"slices"
)

var (
	Keep      = 40.0
	Admit     = 0.35
	CostBase  = 0.0
	CostInfo  = 0.5
	CostCodes = 1.0
	CostNeg   = 0.0
	Tilt      = 0.01
	Margin    = 2.0
	UseClass  = 1.0
	UseLift   = 1.0
	UseDeff   = 1.0
)

// association is a pair of codes, by rank, that may be worth an edge.
type association struct {
	commoner, rarer int32
	// gain is the likelihood that an edge would add if neither had another, and cost its penalty.
	gain, cost float64
	// reserve marks a pair that shows too little by itself to be a candidate from the start.
	reserve bool
}

// pricing sets the penalty of each edge among some codes.
type pricing struct {
	*Counts
	// choice is the price of picking one partner among so many codes.
	choice float64
	// lift is how much more often than by chance two common codes usually meet.
	lift float64
	// repeats is the mean number of other visits that a visit's patient has, and
	// persistence, by rank, the correlation of a code between two visits of a patient.
	repeats     float64
	persistence []float64
}

// commonCodes is how many of the commonest codes set the usual lift.
const commonCodes = 60

func (c *Counts) newPricing(ranks []int32) *pricing {
	p := &pricing{Counts: c, choice: math.Log(float64(max(len(ranks), 20))), lift: 1, persistence: make([]float64, len(c.columns))}
	var lifts []float64
	common := ranks[:min(len(ranks), commonCodes)]
	for i, a := range common {
		for _, b := range common[:i] {
			if met := c.pair(a, b); met.chance() >= 5 {
				lifts = append(lifts, float64(met.together)/met.chance())
			}
		}
	}
	if slices.Sort(lifts); len(lifts) >= 100 && UseLift > 0 {
		p.lift = math.Pow(lifts[len(lifts)/2], UseLift)
	}

	stays, pairs := map[int32]float64{}, 0.0
	for _, patient := range c.patient {
		pairs += 2 * stays[patient]
		stays[patient]++
	}
	rows := float64(len(c.patient))
	p.repeats = pairs / rows * UseDeff
	for _, rank := range ranks {
		// Of the ordered pairs of one patient's visits: those whose first has the code, and those in which both do.
		var first, both, run float64
		visits := c.columns[rank].visits
		for i, v := range visits {
			if run++; i == 0 || c.patient[v] != c.patient[visits[i-1]] {
				run = 0
			}
			first, both = first+stays[c.patient[v]]-1, both+2*run
		}
		if first > 0 && first < pairs {
			p.persistence[rank] = max(0, (both/first-first/pairs)/(1-first/pairs))
		}
	}
	return p
}

// weigh returns what an edge between two codes would gain and cost.
func (p *pricing) weigh(commoner, rarer int32) association {
	met, rows := p.pair(commoner, rarer), float64(len(p.patient))
	a, b := float64(len(p.columns[commoner].visits)), float64(len(p.columns[rarer].visits))
	table := func(both float64) [4]float64 { return [4]float64{both, a - both, b - both, rows - a - b + both} }
	gain := func(both float64) (gain float64) {
		expected := table(met.chance())
		for i, count := range table(both) {
			if count > 0 && expected[i] > 0 {
				gain += count * math.Log(count/expected[i])
			}
		}
		return max(0, gain)
	}
	// The variance of the log odds ratio says how finely the data measure the edge.
	variance := 0.0
	for _, count := range table(float64(met.together)) {
		variance += 1 / (count + 1)
	}
	cost := max(1, CostBase+CostCodes*p.choice-CostInfo*math.Log(variance))
	if met.product < 0 {
		cost += CostNeg
	}
	cost *= 1 + p.repeats*p.persistence[commoner]*p.persistence[rarer]
	if met.product*(p.lift-1) > 0 {
		usual := met.chance() + (p.lift-1)*met.chance()*(1-a/rows)*(1-b/rows)
		root := math.Sqrt(cost) + math.Sqrt(gain(usual))
		cost = root * root
	}
	return association{commoner: commoner, rarer: rarer, gain: gain(float64(met.together)), cost: cost * p.settings.Discovery.Penalty}
}

// associations returns a code's pairs with the commoner of some ascending ranks. Those of a common
// code are all kept, as reserves if need be, since it has the visits to show a hidden edge.
func (p *pricing) associations(rarer int32, ranks []int32, wanted []bool) (found []association) {
	common := len(ranks) <= int(Reserve) || rarer < ranks[int(Reserve)]
	try := func(commoner int32) {
		if !wanted[commoner] || !p.pair(commoner, rarer).evidence || p.rule(commoner, rarer) == required || p.rule(rarer, commoner) == required {
			return
		}
		a := p.weigh(commoner, rarer)
		if a.reserve = a.gain < Admit*a.cost; common || !a.reserve {
			found = append(found, a)
		}
	}
	// Codes that never meet can only be judged if they should have.
	commoner, visits := int32(0), len(p.columns[rarer].visits)
	for ; commoner < rarer && visits*len(p.columns[commoner].visits) >= len(p.visits); commoner++ {
		try(commoner)
	}
	for _, partner := range p.partnersOf(rarer) {
		if partner >= commoner {
			try(partner)
		}
	}
	return found
}

// partners returns, by rank, the associations among some ascending ranks: the required, then the
// strongest first. One that is among the strongest of neither code is a reserve.
func (p *pricing) partners(ctx context.Context, ranks []int32, threads int) ([][]association, error) {
	wanted, found := make([]bool, len(p.columns)), make([][]association, len(ranks))
	for _, rank := range ranks {
		wanted[rank] = true
	}
	err := inParallel(ctx, len(ranks), threads, nil, func(_ context.Context, i int) error {
		found[i] = p.associations(ranks[i], ranks, wanted)
		return nil
	})
	all := slices.Concat(found...)
	for _, rule := range p.knowledge.rules {
		if a, b := p.rank(rule.Source), p.rank(rule.Target); rule.Require && a != absent && b != absent && wanted[a] && wanted[b] {
			all = append(all, p.weigh(min(a, b), max(a, b)))
			all[len(all)-1].gain = math.Inf(1)
		}
	}
	slices.SortStableFunc(all, func(a, b association) int { return cmp.Compare(b.gain/b.cost, a.gain/a.cost) })
	partners := make([][]association, len(p.columns))
	for _, a := range all {
		a.reserve = a.reserve || min(len(partners[a.commoner]), len(partners[a.rarer])) >= int(Keep)
		partners[a.commoner], partners[a.rarer] = append(partners[a.commoner], a), append(partners[a.rarer], a)
	}
	return partners, err
}
