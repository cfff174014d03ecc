package models

import (
	"context"

	"golang.org/x/sync/errgroup"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/kernel"
)

// logistic is a logistic regression for each drug, on the visit's diagnoses and
// procedures (one-vs-rest).
type logistic struct{ weights linearWeights }

func newLogistic(_ train.Settings, task *train.Task) train.Model {
	return logistic{newLinearWeights(task, 0)}
}

func (l logistic) Tensors() []train.Tensor { return []train.Tensor{l.weights.tensor("weights")} }

func (l logistic) Fit(ctx context.Context, task *train.Task, threads int) error {
	features, drugs, err := l.weights.columns(ctx, task.Train)
	if err != nil {
		return err
	}
	return eachDrug(ctx, len(drugs), threads, func(drug int) error {
		problem := newRegression(features, drugs[drug])
		fitted, err := problem.fit(ctx, problem.baseRate())
		for feature, weight := range fitted {
			l.weights.row(feature)[drug] = float32(weight)
		}
		return err
	})
}

func (l logistic) Predict(histories []train.History) []train.Prediction {
	return scoreEach(histories, func(history train.History, visit int) []float32 {
		scores := l.weights.logits(&history[visit])
		l.weights.kernel.Sigmoid(scores, scores)
		return scores
	})
}

// linearWeights has a column for each drug, and a row for each feature: the
// intercept, then each diagnosis, each procedure and any extra ones.
type linearWeights struct {
	data        []float32
	rows, drugs int
	// first is the row of each kind's first code. The extras stand for Medication.
	first  [data.NumKinds]int
	kernel *kernel.Set[float32]
}

func newLinearWeights(task *train.Task, extras int) linearWeights {
	w := linearWeights{drugs: task.Sizes[data.Medication], kernel: kernel.Fastest[float32]()}
	w.first[0] = 1
	for _, kind := range causes {
		w.first[kind+1] = w.first[kind] + task.Sizes[kind]
	}
	w.rows = w.first[data.Medication] + extras
	w.data = make([]float32, w.rows*w.drugs)
	return w
}

func (w linearWeights) tensor(name string) train.Tensor {
	return train.Tensor{Name: name, Shape: []int{w.rows, w.drugs}, Data: w.data}
}

func (w linearWeights) row(feature int) []float32 { return w.data[feature*w.drugs:][:w.drugs] }

// eachFeature calls use with the row of the intercept and of each of the visit's codes.
func (w linearWeights) eachFeature(visit *train.Visit, use func(feature int)) {
	use(0)
	for _, kind := range causes {
		for _, code := range visit.Inputs[kind] {
			use(w.first[kind] + int(code))
		}
	}
}

func (w linearWeights) logits(visit *train.Visit) []float32 {
	logits := make([]float32, w.drugs)
	w.eachFeature(visit, func(feature int) { w.kernel.AddScaled(logits, logits, w.row(feature), 1) })
	return logits
}

// columns finds the labelled visits that have each feature but the extras, and each drug.
func (w linearWeights) columns(ctx context.Context, histories []train.History) (features, drugs []column, err error) {
	features, drugs = make([]column, w.first[data.Medication]), make([]column, w.drugs)
	row := int32(0)
	for _, visit := range train.Labelled(histories...) {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		w.eachFeature(visit, func(feature int) { features[feature] = append(features[feature], row) })
		for _, drug := range visit.Prescribed {
			drugs[drug] = append(drugs[drug], row)
		}
		row++
	}
	return features, drugs, nil
}

// eachDrug shares the drugs among threads. One drug's fit never sees another's,
// so the threads change no bit.
func eachDrug(ctx context.Context, drugs, threads int, fit func(drug int) error) error {
	var group errgroup.Group
	group.SetLimit(threads)
	for drug := range drugs {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return fit(drug)
		})
	}
	return group.Wait()
}
