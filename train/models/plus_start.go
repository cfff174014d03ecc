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
	bias := func(value float64) F { return F(logit(min(max(value/ceiling, 1e-8), 0.9))) }
	for _, kind := range causes {
		n.visits[kind], n.ifWithheld[kind] = fit.exposures[fit.first[kind]:], make([]F, task.Sizes[kind]*drugs)
	}
	hazards := make([]float64, len(fit.exposures))
	for drug := range fit.drugs {
		d := &fit.drugs[drug]
		for _, kind := range causes {
			for code := range task.Sizes[kind] {
				pair, at := code*drugs+drug, fit.first[kind]+code
				hazards[at] = hazard(float64(d.beliefs[at].chance))
				n.strength[kind].Data[pair] = bias(hazards[at])
				n.ifWithheld[kind][pair] = F(hazard(float64(d.beliefs[at].ifWithheld)) - hazards[at])
			}
		}
		for _, given := range d.given {
			change := -math.Log(max(given.miss, 1e-300))
			for _, kind := range causes {
				for _, code := range given.visit.Inputs[kind] {
					change -= hazards[fit.first[kind]+int(code)]
				}
			}
			n.ifGiven[given.visit.Recorded] = append(n.ifGiven[given.visit.Recorded], F(change))
		}
		n.head.Bias.Data[drug], n.gain.Bias.Data[drug], n.carry.Bias.Data[drug] = bias(hazard(d.background)), bias(1), bias(hazard(d.carry))
		n.spread = append(n.spread, F(math.Sqrt(float64(n.peers.base[drug]))))
	}
	// A link against a drug starts at half its size, since the peers see it too.
	for _, e := range task.Effects.Estimates {
		if train.Opposes(e) {
			given := float64(e.Together) + 1
			n.against[e.Cause.Kind].Data[int(e.Cause.Index)*drugs+int(e.Drug)] = F(math.Log1p(-e.Effect*float64(e.Visits)/given) / 2)
		}
	}
}
