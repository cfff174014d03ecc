package models

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"causalmed/data"
	"causalmed/train"
)

const ensembleSize = 10

// chains is the ensemble of classifier chains of Read, Pfahringer, Holmes and
// Frank, "Classifier Chains for Multi-label Classification", Machine Learning
// 85, 2011. A drug's score is its mean probability over the chains.
type chains [ensembleSize]chain

// chain decides the drugs one after another. Each has a logistic regression on
// the visit's codes and on the drugs before it: the prescribed ones in training,
// and the chain's own choices in scoring.
type chain struct {
	order   []int
	weights linearWeights // with an extra row for each drug
}

func newChains(settings train.Settings, task *train.Task) train.Model {
	c, drugs := new(chains), task.Sizes[data.Medication]
	for i := range c {
		c[i] = chain{rand.New(rand.NewPCG(settings.Seed, uint64(i))).Perm(drugs), newLinearWeights(task, drugs)}
	}
	return c
}

func (c *chains) Tensors() []train.Tensor {
	var tensors []train.Tensor
	for i := range c {
		tensors = append(tensors, c[i].weights.tensor(fmt.Sprintf("chain%d.weights", i)))
	}
	return tensors
}

func (c *chains) Fit(ctx context.Context, task *train.Task, threads int) error {
	codes, drugs, err := c[0].weights.columns(ctx, task.Train)
	if err != nil {
		return err
	}
	return eachDrug(ctx, len(drugs), threads, func(drug int) error {
		// A drug's regressions differ little from chain to chain, so each
		// starts where the last one ended.
		var fitted []float64
		for i := range c {
			features := slices.Concat(codes, make([]column, len(drugs)))
			for _, earlier := range c[i].before(drug) {
				features[len(codes)+earlier] = drugs[earlier]
			}
			problem := newRegression(features, drugs[drug])
			start := problem.baseRate()
			for feature := range fitted {
				if len(features[feature]) > 0 {
					start[feature] = fitted[feature]
				}
			}
			var err error
			if fitted, err = problem.fit(ctx, start); err != nil {
				return err
			}
			for feature, weight := range fitted {
				c[i].weights.row(feature)[drug] = float32(weight)
			}
		}
		return nil
	})
}

func (c *chain) before(drug int) []int { return c.order[:slices.Index(c.order, drug)] }

func (c *chains) Predict(histories []train.History) []train.Prediction {
	return scoreEach(histories, func(history train.History, visit int) []float32 {
		scores := make([]float32, len(c[0].order))
		for i := range c {
			for drug, score := range c[i].score(&history[visit]) {
				scores[drug] += score
			}
		}
		for drug := range scores {
			scores[drug] /= ensembleSize
		}
		return scores
	})
}

func (c *chain) score(visit *train.Visit) []float32 {
	w := &c.weights
	logits := w.logits(visit)
	for _, drug := range c.order {
		if logits[drug] > 0 { // its row is zero at itself and at the drugs before it
			w.kernel.AddScaled(logits, logits, w.row(w.first[data.Medication]+drug), 1)
		}
	}
	w.kernel.Sigmoid(logits, logits)
	return logits
}
