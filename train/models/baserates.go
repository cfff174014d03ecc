package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// newHead returns a layer from features to drug logits, whose bias starts at
// each drug's base rate.
func newHead[F kernel.Float](params *autograd.Params[F], features int, task *train.Task) nn.Linear[F] {
	head := nn.NewLinear(params, "head", features, task.Sizes[data.Medication])
	for drug, rate := range baseRates(task) {
		head.Bias.Data[drug] = F(logit(rate))
	}
	return head
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

// drugCounts counts the training visits that have each drug.
func drugCounts(task *train.Task) []float64 {
	counts := make([]float64, task.Sizes[data.Medication])
	for _, visit := range train.Labelled(task.Train...) {
		for _, drug := range visit.Prescribed {
			counts[drug]++
		}
	}
	return counts
}

// baseRates returns each drug's share of the training visits, kept clear of 0 and 1.
func baseRates(task *train.Task) []float64 {
	rates, visits := drugCounts(task), float64(train.CountLabelled(task.Train...))
	for drug, count := range rates {
		rates[drug] = (count + 0.5) / (visits + 1)
	}
	return rates
}

// startAtBaseRates sets an output layer's bias to each token's share of the targets.
func startAtBaseRates[F kernel.Float](bias *autograd.Param[F], task *train.Task) {
	for token, rate := range append(baseRates(task), 1e-6, 1) {
		bias.Data[token] = F(math.Log(rate))
	}
}
