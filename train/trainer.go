package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"causalmed/train/metrics"
)

// ErrDiverged says that training produced something that is not a number.
var ErrDiverged = errors.New("the loss is NaN or infinite: training diverged, so lower optimizer.learning_rate")

// Step reports on one batch, with means over its visits.
type Step struct {
	// Done of the epoch's Total batches are finished.
	Done, Total int
	Losses
}

// Epoch reports on one pass over the training patients.
type Epoch struct {
	// Losses holds means over the training visits.
	Losses
	// TrainJaccard comes from the training passes themselves, dropout and all.
	TrainJaccard float64         `json:"train_jaccard"`
	Validation   metrics.Summary `json:"validation"`
	// Threshold is the one that Validation was measured at.
	Threshold float64 `json:"threshold"`
}

// Trainer fits one model to one task, an epoch at a time. No bit of the result
// depends on the number of threads.
type Trainer struct {
	model    Model
	task     *Task
	settings Settings
	threads  int
	descent  *descent // nil for a Fitter
}

// NewTrainer prepares to train a model that is a Fitter or a Learner.
func NewTrainer(model Model, task *Task, settings Settings, threads int) *Trainer {
	t := &Trainer{model: model, task: task, settings: settings, threads: max(threads, 1)}
	switch model := model.(type) {
	case Fitter:
	case Learner:
		labelled := slices.DeleteFunc(slices.Clone(task.Train), func(history History) bool { return CountLabelled(history) == 0 })
		t.descent = newDescent(model, labelled, settings, t.threads)
	default:
		panic("train: the model is neither a Fitter nor a Learner")
	}
	return t
}

// Epochs is how many epochs the model takes: one for a Fitter.
func (t *Trainer) Epochs() int {
	if t.descent == nil {
		return 1
	}
	return t.settings.Epochs
}

// State returns the model's tensors and then the optimizer's. To resume bit for
// bit, copy in the state saved after epoch n and run epoch n+1.
func (t *Trainer) State() []Tensor {
	if t.descent == nil {
		return t.model.Tensors()
	}
	return append(t.model.Tensors(), t.descent.state()...)
}

// RunEpoch trains for one epoch, counted from 1, and validates. onStep may be
// nil. After an error the state is part-way through the epoch: do not save it.
func (t *Trainer) RunEpoch(ctx context.Context, epoch int, onStep func(Step)) (Epoch, error) {
	if onStep == nil {
		onStep = func(Step) {}
	}
	learn := t.fit
	if t.descent != nil {
		learn = t.descent.runEpoch
	}
	tally, err := learn(ctx, epoch, onStep)
	var validation []Prediction
	if err == nil {
		validation, err = t.predictFinite(ctx, t.task.Validation)
	}
	if err != nil {
		return Epoch{}, fmt.Errorf("epoch %d: %w", epoch, err)
	}
	result := Epoch{Losses: tally.Mean(), TrainJaccard: tally.Jaccard / float64(tally.Patients), Threshold: t.settings.Threshold}
	if t.descent != nil && t.descent.model.Recipe().TuneThreshold {
		result.Threshold = bestThreshold(t.task.Validation, validation)
	}
	result.Validation = metrics.Summarize(Evaluate(t.task.Validation, validation, Policy{Threshold: result.Threshold}, t.task.DDI))
	return result, nil
}

// fit is the one epoch of a Fitter, which has no loss to report.
func (t *Trainer) fit(ctx context.Context, _ int, onStep func(Step)) (Tally, error) {
	if err := t.model.(Fitter).Fit(ctx, t.task, t.threads); err != nil {
		return Tally{}, err
	}
	predictions, err := t.predictFinite(ctx, t.task.Train)
	if err != nil {
		return Tally{}, err
	}
	summary := metrics.Summarize(Evaluate(t.task.Train, predictions, Policy{Threshold: t.settings.Threshold}, nil))
	onStep(Step{1, 1, Losses{Alpha: 1}})
	return Tally{Losses{Alpha: 1}, 1, 1, summary.Jaccard}, nil
}

// predictFinite catches weights that the epoch's last step has ruined.
func (t *Trainer) predictFinite(ctx context.Context, histories []History) ([]Prediction, error) {
	predictions, err := PredictAll(ctx, t.model, histories, t.threads)
	for _, prediction := range predictions {
		if slices.ContainsFunc(prediction.Scores, func(score float32) bool { return math.IsNaN(float64(score)) }) {
			return nil, ErrDiverged
		}
	}
	return predictions, err
}
