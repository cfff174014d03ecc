package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
)

// start sets the strengths and the biases to a noisy-OR of the training visits,
// and notes what each visit itself did to the strengths of its codes.
func (n *plus[F]) start(task *train.Task) {
	fit, drugs := newNoisyOr(task), task.Sizes[data.Medication]
	if fit.visits == 0 {
		return
	}
	if task.Train[0][0].Recorded == nil {
		panic("models: the training histories are not enrolled")
	}
	fit.run()

	hazard := func(chance float64) float64 { return -math.Log1p(-chance) }
	bias := func(value float64) F { return F(logit(min(value/ceiling, 0.9))) }
	for _, kind := range causes {
		n.visits[kind], n.ifWithheld[kind] = fit.exposures[fit.first[kind]:], make([]F, task.Sizes[kind]*drugs)
	}
	for drug := range fit.drugs {
		d := &fit.drugs[drug]
		for _, kind := range causes {
			for code := range task.Sizes[kind] {
				pair, belief := code*drugs+drug, d.beliefs[fit.first[kind]+code]
				n.strength[kind].Data[pair] = F(hazard(float64(belief.chance)))
				n.ifWithheld[kind][pair] = F(hazard(float64(belief.ifWithheld))) - n.strength[kind].Data[pair]
			}
		}
		for _, given := range d.given {
			change := F(-math.Log(given.miss))
			for _, kind := range causes {
				for _, code := range given.visit.Inputs[kind] {
					change -= n.strength[kind].Data[int(code)*drugs+drug]
				}
			}
			n.ifGiven[given.visit.Recorded] = append(n.ifGiven[given.visit.Recorded], change)
		}
		n.head.Bias.Data[drug], n.gain.Bias.Data[drug], n.carry.Bias.Data[drug] = bias(hazard(d.background)), bias(1), bias(hazard(d.carry))
	}
}
