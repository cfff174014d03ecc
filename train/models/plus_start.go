package models

import (
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
)

// noisyOr fits, one drug at a time, the chance that each source alone brings the
// drug about. The sources are the background, having taken it, and each code.
type noisyOr struct {
	// first is the source of each kind's first code.
	first [len(causes)]int32
	// exposures counts each source's visits.
	exposures       []float64
	chances, credit []float64
}

const (
	backgroundSource = iota
	takenSource
	firstCodeSource
)

// start sets the strengths and the biases to a noisy-OR of the training visits.
func (n *plus[F]) start(task *train.Task) {
	drugs, sources := task.Sizes[data.Medication], firstCodeSource+task.Sizes[data.Diagnosis]+task.Sizes[data.Procedure]
	fit := noisyOr{
		[...]int32{firstCodeSource, firstCodeSource + int32(task.Sizes[data.Diagnosis])},
		make([]float64, sources), make([]float64, sources), make([]float64, sources),
	}
	given, taken := make([][][]int32, drugs), make([]float64, drugs)
	for _, visit := range train.Labelled(task.Train...) {
		present := []int32{takenSource, backgroundSource}
		for _, kind := range causes {
			for _, code := range visit.Inputs[kind] {
				present = append(present, fit.first[kind]+code)
			}
		}
		for _, source := range present {
			fit.exposures[source]++
		}
		for _, drug := range visit.PreviousDrugs() {
			taken[drug]++
		}
		for _, drug := range visit.Prescribed {
			if _, continued := slices.BinarySearch(visit.PreviousDrugs(), drug); continued {
				given[drug] = append(given[drug], present)
			} else {
				given[drug] = append(given[drug], present[1:])
			}
		}
	}

	hazard := func(source int32) float64 { return -math.Log1p(-fit.chances[source]) }
	bias := func(value float64) F { return F(logit(min(value/ceiling, 0.9))) }
	for drug := range drugs {
		fit.exposures[takenSource] = taken[drug]
		fit.run(given[drug])
		n.head.Bias.Data[drug], n.gain.Bias.Data[drug], n.carry.Bias.Data[drug] = bias(hazard(backgroundSource)), bias(1), bias(hazard(takenSource))
		for _, kind := range causes {
			for code := range task.Sizes[kind] {
				n.strength[kind].Data[code*drugs+drug] = F(hazard(fit.first[kind] + int32(code)))
			}
		}
	}
	for _, kind := range causes {
		for _, visits := range fit.exposures[fit.first[kind]:][:task.Sizes[kind]] {
			n.visits[kind] = append(n.visits[kind], F(max(visits, 1)))
		}
	}
}

// run is expectation-maximization, given the sources of each visit that has the drug.
func (f *noisyOr) run(given [][]int32) {
	for source := range f.chances {
		f.chances[source] = 0.05
	}
	const rounds, off, prior = 30, 0.8, 1
	for range rounds {
		clear(f.credit)
		for _, present := range given {
			miss := 1.0
			for _, source := range present {
				miss *= 1 - f.chances[source]
			}
			weight := 1 / (1 - miss)
			for _, source := range present {
				f.credit[source] += weight
			}
		}
		for source, credit := range f.credit {
			successes := credit * f.chances[source]
			if source < firstCodeSource {
				f.chances[source] = (successes + 0.5) / (f.exposures[source] + 1)
			} else {
				f.chances[source] = max(successes-off, 0) / (f.exposures[source] + prior)
			}
		}
	}
}
