package models

import (
	"cmp"
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
)

// levels are the chances that a code may have of bringing a drug about by itself.
var levels = [...]float64{0, 0.015, 0.05, 0.14, 0.3, 0.5, 0.72, 0.93}

// perLevel is a weight for each level.
type perLevel [len(levels)]float64

// mean returns the mean level, and the sum of the weights.
func (p *perLevel) mean() (mean, total float64) {
	for k, weight := range p {
		mean, total = mean+weight*levels[k], total+weight
	}
	return mean / total, total
}

// without returns the mean level once one visit's evidence is taken out. The
// visit had a likelihood of intercept + slope × level.
func (p *perLevel) without(intercept, slope float64) float32 {
	sum, total := 0.0, 0.0
	for k, weight := range p {
		weight /= intercept + slope*levels[k]
		sum, total = sum+weight*levels[k], total+weight
	}
	return float32(sum / total)
}

// noisyOr infers the level of each pair of a code and a drug by belief
// propagation (Pearl, 1988). How common each level is, is learned too (empirical
// Bayes), so a rare code gets as much benefit of the doubt as the cohort warrants.
type noisyOr struct {
	// first is where each kind begins, among the codes of both.
	first [len(causes)]int
	// visits counts the labelled visits, and exposures those of each code.
	visits    int
	exposures []int
	drugs     []drugFit
	// withheld is the likelihood of so many visits without the drug.
	withheld []perLevel
}

type drugFit struct {
	given []prescription
	// messages are sorted by code, the commonest first, and runs counts each code's.
	messages []message
	runs     []messageRun
	beliefs  []belief // by code
	prior    perLevel
	// taken counts the visits after one with the drug.
	taken             int
	background, carry float64
}

// prescription is a visit that has the drug. miss is the chance, by the other
// visits alone, that none of its codes calls for it.
type prescription struct {
	visit     *train.Visit
	continued bool
	miss      float64
}

// message is a code's mean level, by all its visits but one prescription.
type message struct {
	prescription int32
	chance       float32
}

type messageRun struct{ code, messages int32 }

// belief is a pair's mean level, and that by all visits but one that lacks the drug.
type belief struct{ chance, ifWithheld float32 }

func newNoisyOr(task *train.Task) *noisyOr {
	codes := task.Sizes[data.Diagnosis] + task.Sizes[data.Procedure]
	f := &noisyOr{first: [...]int{0, task.Sizes[data.Diagnosis]}, exposures: make([]int, codes), drugs: make([]drugFit, task.Sizes[data.Medication])}
	// where lists, for each code, its visits. A visit lists its place among each of its drugs' prescriptions.
	type place struct{ drug, prescription int32 }
	where, messages := make([][][]place, codes), make([]int, len(f.drugs))
	for _, visit := range train.Labelled(task.Train...) {
		f.visits++
		for _, drug := range visit.PreviousDrugs() {
			f.drugs[drug].taken++
		}
		places := make([]place, len(visit.Prescribed))
		for i, drug := range visit.Prescribed {
			d := &f.drugs[drug]
			places[i] = place{drug, int32(len(d.given))}
			messages[drug] += len(visit.Inputs[data.Diagnosis]) + len(visit.Inputs[data.Procedure])
			d.given = append(d.given, prescription{visit, slices.Contains(visit.PreviousDrugs(), drug), 1})
		}
		for _, kind := range causes {
			for _, code := range visit.Inputs[kind] {
				where[f.first[kind]+int(code)] = append(where[f.first[kind]+int(code)], places)
			}
		}
	}
	order := make([]int32, codes)
	for code := range order {
		order[code], f.exposures[code] = int32(code), len(where[code])
	}
	f.withheld = make([]perLevel, f.visits+1)
	for visits := range f.withheld {
		for k, level := range levels {
			f.withheld[visits][k] = math.Pow(1-level, float64(visits))
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(f.exposures[b], f.exposures[a]) })
	for drug, count := range messages { // most of a large cohort's memory, so it must not grow by copying
		f.drugs[drug].messages = make([]message, 0, count)
	}
	for _, code := range order {
		for _, places := range where[code] {
			for _, at := range places {
				d := &f.drugs[at.drug]
				if len(d.runs) == 0 || d.runs[len(d.runs)-1].code != code {
					d.runs = append(d.runs, messageRun{code: code})
				}
				d.runs[len(d.runs)-1].messages++
				d.messages = append(d.messages, message{prescription: at.prescription})
			}
		}
	}
	return f
}

func (f *noisyOr) run() {
	const (
		rounds     = 5
		firstDoubt = 0.02 // the share of pairs that are taken for causes at first
		pooled     = 100  // how many codes' worth of the cohort's prior is in each drug's
	)
	shared := perLevel{1 - firstDoubt}
	for k := 1; k < len(levels); k++ {
		shared[k] = firstDoubt / float64(len(levels)-1)
	}
	for i := range f.drugs {
		d := &f.drugs[i]
		d.prior, d.beliefs = shared, make([]belief, len(f.exposures))
		d.background, d.carry = (float64(len(d.given))+0.5)/float64(f.visits+1)/2, 0.2
	}
	for range rounds {
		var all perLevel
		for i := range f.drugs {
			d := &f.drugs[i]
			counts := f.sweep(d)
			d.refitRest(f.visits)
			for k, count := range counts {
				d.prior[k] = (count + pooled*shared[k]) / float64(len(f.exposures)+pooled)
				all[k] += count + shared[k]
			}
		}
		for k := range shared {
			shared[k] = all[k] / float64(len(f.drugs)*(len(f.exposures)+1))
		}
	}
}

// sweep updates the belief in each code for one drug, and counts the codes by level.
func (f *noisyOr) sweep(d *drugFit) (counts perLevel) {
	believe := func(code int, posterior *perLevel) {
		for k := range posterior {
			posterior[k] *= d.prior[k]
		}
		mean, total := posterior.mean()
		for k, weight := range posterior {
			counts[k] += weight * (1 / total)
		}
		d.beliefs[code] = belief{float32(mean), posterior.without(1, -1)}
	}
	met := make([]bool, len(f.exposures))
	rest := d.messages
	for _, run := range d.runs {
		own := rest[:run.messages]
		for _, m := range own {
			d.given[m.prescription].miss /= 1 - float64(m.chance)
		}
		posterior := f.likelihood(d, run.code, own)
		believe(int(run.code), &posterior)
		for i := range own {
			given := &d.given[own[i].prescription]
			miss := d.unexplained(given)
			own[i].chance = posterior.without(1-miss, miss)
			given.miss *= 1 - float64(own[i].chance)
		}
		rest, met[run.code] = rest[len(own):], true
	}
	for code, exposure := range f.exposures {
		if posterior := f.withheld[exposure]; !met[code] {
			believe(code, &posterior)
		}
	}
	return counts
}

// likelihood weighs the levels of one code, given its messages, which must be out of the misses.
func (f *noisyOr) likelihood(d *drugFit, code int32, own []message) perLevel {
	const safe = 16 // so many factors cannot overflow
	exposure := f.exposures[code]
	product := func(some []message) (p perLevel) {
		for k := range p {
			p[k] = 1
		}
		for _, m := range some {
			miss := d.unexplained(&d.given[m.prescription])
			odds := miss / (1 - miss)
			for k, level := range levels {
				p[k] *= 1 + level*odds
			}
		}
		return p
	}
	if len(own) <= safe && exposure <= 256 { // most pairs need no logarithm
		p := product(own)
		for k := range p {
			p[k] *= f.withheld[exposure-len(own)][k]
		}
		return p
	}
	var logs perLevel
	for some := range slices.Chunk(own, safe) {
		for k, factor := range product(some) {
			logs[k] += math.Log(factor)
		}
	}
	for k, level := range levels {
		logs[k] += float64(exposure-len(own)) * math.Log1p(-level)
	}
	top := slices.Max(logs[:])
	for k := range logs {
		logs[k] = math.Exp(logs[k] - top)
	}
	return logs
}

// unexplained is the chance that nothing known of a visit calls for the drug.
func (d *drugFit) unexplained(p *prescription) float64 {
	if p.continued {
		return p.miss * (1 - d.background) * (1 - d.carry)
	}
	return p.miss * (1 - d.background)
}

// refitRest takes a few steps of expectation-maximization for the background and the carry.
func (d *drugFit) refitRest(visits int) {
	for range 3 {
		var all, continued float64
		for i := range d.given {
			credit := 1 / (1 - d.unexplained(&d.given[i]))
			if all += credit; d.given[i].continued {
				continued += credit
			}
		}
		d.background, d.carry = (all*d.background+0.5)/float64(visits+1), (continued*d.carry+0.5)/float64(d.taken+2)
	}
}
