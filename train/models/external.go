package models

import (
	"cmp"
	"context"

	"causalmed/data"
	"causalmed/train"
)

// External names the model of a run that was made from another program's scores.
const External = "external"

// external repeats the answers that its visits were given.
type external struct{ drugs int }

func newExternal(_ train.Settings, task *train.Task) train.Model {
	return external{task.Sizes[data.Medication]}
}

func (external) Tensors() []train.Tensor { return nil }

func (external) Fit(ctx context.Context, _ *train.Task, _ int) error { return ctx.Err() }

func (e external) Predict(histories []train.History) (predictions []train.Prediction) {
	unscored := &train.Prediction{Scores: make([]float32, e.drugs)}
	for _, history := range histories {
		for _, visit := range history {
			predictions = append(predictions, *cmp.Or(visit.Given, unscored))
		}
	}
	return predictions
}
