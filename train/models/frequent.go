package models

import (
	"cmp"
	"context"
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
)

// A rule names a set of drugs, and has no probabilities. So a drug's score is
// its rate, squeezed below one half, plus a bonus if the rule names it.
const (
	ruleBonus = 0.51
	ruleRange = 1 - ruleBonus
)

// frequent recommends the k most common drugs, where k is the rounded mean
// number of drugs at a training visit.
type frequent struct {
	rates  []float32 // the share of training visits that have each drug
	common []float32 // 1 for the k most common, else 0
}

func newFrequent(_ train.Settings, task *train.Task) train.Model { return blankFrequent(task) }

func blankFrequent(task *train.Task) *frequent {
	drugs := task.Sizes[data.Medication]
	return &frequent{make([]float32, drugs), make([]float32, drugs)}
}

func (f *frequent) Tensors() []train.Tensor {
	shape := []int{len(f.rates)}
	return []train.Tensor{{Name: "rates", Shape: shape, Data: f.rates}, {Name: "common", Shape: shape, Data: f.common}}
}

func (f *frequent) Fit(ctx context.Context, task *train.Task, _ int) error {
	counts, visits := drugCounts(task), float64(train.CountLabelled(task.Train...))
	ranking, total := make([]int, len(counts)), 0.0
	for drug, count := range counts {
		ranking[drug], f.rates[drug] = drug, float32(count/visits)
		total += count
	}
	slices.SortStableFunc(ranking, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	clear(f.common)
	for _, drug := range ranking[:int(math.Round(total/visits))] {
		f.common[drug] = 1
	}
	return ctx.Err()
}

func (f *frequent) Predict(histories []train.History) []train.Prediction {
	return scoreEach(histories, func(train.History, int) []float32 { return f.commonScores() })
}

func (f *frequent) commonScores() []float32 {
	scores := f.rateScores()
	for drug, common := range f.common {
		scores[drug] += ruleBonus * common
	}
	return scores
}

func (f *frequent) rateScores() []float32 {
	scores := make([]float32, len(f.rates))
	for drug, rate := range f.rates {
		scores[drug] = ruleRange * rate
	}
	return scores
}

// repeatLast recommends the previous visit's drugs, and at a first visit the
// most common ones.
type repeatLast struct{ *frequent }

func newRepeatLast(_ train.Settings, task *train.Task) train.Model {
	return repeatLast{blankFrequent(task)}
}

func (r repeatLast) Predict(histories []train.History) []train.Prediction {
	return scoreEach(histories, func(history train.History, visit int) []float32 {
		if visit == 0 {
			return r.commonScores()
		}
		scores := r.rateScores()
		for _, drug := range history[visit].PreviousDrugs() {
			scores[drug] += ruleBonus
		}
		return scores
	})
}

// scoreEach is Predict for a model that takes one visit at a time.
func scoreEach(histories []train.History, score func(history train.History, visit int) []float32) []train.Prediction {
	predictions := make([]train.Prediction, 0, train.CountVisits(histories))
	for _, history := range histories {
		for visit := range history {
			predictions = append(predictions, train.Prediction{Scores: score(history, visit)})
		}
	}
	return predictions
}
