package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
)

// A pair that is not linked may be a cause all the same, one too rare for the
// search to accept. Before the counts are seen, it is a cause with probability
// causePrior, and then equally likely to have each of the causeStrengths.
const causePrior = 0.005

var causeStrengths = [...]float64{0.3, 0.5, 0.7, 0.9}

// evidence is a log likelihood ratio, against no cause, for each strength.
type evidence [len(causeStrengths)]float64

// startFromCounts sets the direct weights, and the first per-drug weights, to what
// counting can tell. A code with a handful of visits is too rare to train on.
func (n *countedPlus[F]) startFromCounts(task *train.Task) {
	var visits []*train.Visit
	for _, visit := range train.Labelled(task.Train...) {
		visits = append(visits, visit)
	}
	base, carry := unexplainedRates(visits, n.links, task.Sizes[data.Medication])
	for drug := range base {
		n.reliance.Data[drug], n.imitation.Data[drug], n.carry.Data[drug] = 1, 1, F(carry[drug])
	}

	surprises := make([][]evidence, len(visits))
	hazards := make([]float64, len(base))
	for i, visit := range visits {
		clear(hazards)
		addHazards(hazards, n.links, visit)
		for _, drug := range visit.PreviousDrugs() {
			hazards[drug] += carry[drug]
		}
		for _, drug := range visit.Prescribed {
			surprises[i] = append(surprises[i], surprise(1-(1-base[drug])*math.Exp(-hazards[drug])))
		}
	}
	for _, kind := range causes {
		n.direct[kind] = n.directWeights(kind, visits, surprises, base)
	}
}

// directWeights gives each unlinked pair the logit of its expected strength.
// surprises runs parallel to each visit's drugs.
func (n *countedPlus[F]) directWeights(kind data.Kind, visits []*train.Visit, surprises [][]evidence, base []float64) []F {
	const negligible = 0.02
	codes, drugs := len(n.links[kind]), len(base)
	table, visitsOf := make([]F, codes*drugs), make([][]int, codes)
	for i, visit := range visits {
		for _, code := range visit.Inputs[kind] {
			visitsOf[code] = append(visitsOf[code], i)
		}
	}
	sums := make([]evidence, drugs)
	for code, own := range visitsOf {
		clear(sums)
		for _, i := range own {
			for j, drug := range visits[i].Prescribed {
				for s, gain := range surprises[i][j] {
					sums[drug][s] += gain
				}
			}
		}
		for drug, sum := range sums {
			if sum == (evidence{}) || n.links.has(kind, code, int32(drug)) {
				continue
			}
			if strength := sum.expectedStrength(len(own)); strength > negligible {
				table[code*drugs+drug] = F(logit(1-(1-base[drug])*(1-strength)) - logit(base[drug]))
			}
		}
	}
	return table
}

// unexplainedRates looks at the visits where no link calls for a drug. It returns
// how often the drug is started there, and the hazard of having taken it last time.
func unexplainedRates(visits []*train.Visit, l links, drugs int) (base, carry []float64) {
	const priorVisits = 10 // how many visits' worth of doubt that a drug is carried over
	type count struct{ visits, given float64 }
	counts, hazards := make([][2]count, drugs), make([]float64, drugs)
	taken, given := make([]int, drugs), make([]float64, drugs)
	for _, visit := range visits {
		addHazards(hazards, l, visit)
		for _, drug := range visit.PreviousDrugs() {
			taken[drug] = 1
		}
		for _, drug := range visit.Prescribed {
			given[drug] = 1
		}
		for drug := range counts {
			if hazards[drug] == 0 {
				counts[drug][taken[drug]].visits++
				counts[drug][taken[drug]].given += given[drug]
			}
			hazards[drug], taken[drug], given[drug] = 0, 0, 0
		}
	}
	for _, c := range counts {
		started := (c[0].given + 0.5) / (c[0].visits + 1)
		continued := (c[1].given + priorVisits*started) / (c[1].visits + priorVisits)
		// A hazard of zero would get no gradient.
		base, carry = append(base, started), append(carry, max(math.Log((1-started)/(1-continued)), 0.01))
	}
	return base, carry
}

// surprise is how much more a visit speaks for a cause by having a drug, which
// it would have had with probability p anyway, than by lacking it.
func surprise(p float64) (e evidence) {
	for s, strength := range causeStrengths {
		e[s] = math.Log1p(strength / (1 - strength) / p)
	}
	return e
}

// expectedStrength is the posterior mean, given the summed surprises of a code
// that has so many visits.
func (e evidence) expectedStrength(visits int) float64 {
	const certain = 50 // a cap against overflow
	total, weighted := 1-causePrior, 0.0
	for s, strength := range causeStrengths {
		odds := causePrior / float64(len(e)) * math.Exp(min(e[s]+float64(visits)*math.Log1p(-strength), certain))
		total, weighted = total+odds, weighted+odds*strength
	}
	return weighted / total
}
