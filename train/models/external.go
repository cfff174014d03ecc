package models

import (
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

func (e external) Predict(histories []train.History) []train.Prediction {
	return scoreEach(histories, func(history train.History, visit int) []float32 {
		if given := history[visit].Given; given != nil {
			return given.Scores
		}
		return make([]float32, e.drugs)
	})
}
