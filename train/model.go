package train

import (
	"context"

	"causalmed/causal"
	"causalmed/data"
	"causalmed/train/autograd"
)

// Tensor is a named array of a model or of its optimizer. Data is the live
// storage: read it to save, and copy into it to restore.
type Tensor struct {
	Name  string
	Shape []int
	Data  []float32
}

// Prediction is a model's answer for one visit.
type Prediction struct {
	// Scores has an entry in [0, 1] for each known drug.
	Scores []float32
	// Set holds, ascending, the drugs that a decoder chose. It is nil for a model
	// whose set is the drugs that reach the threshold.
	Set []int32
}

// Model recommends drugs. To be trained, it must be a Fitter or a Learner.
type Model interface {
	// Tensors holds all that the model has learned from training histories.
	Tensors() []Tensor
	// Predict answers for each visit, in order. It is safe for concurrent use, and
	// a visit's scores have the same bits whatever is predicted with or after it.
	Predict(histories []History) []Prediction
}

// Fitter is a model that learns in one go, without epochs.
type Fitter interface {
	// Fit learns from task.Train, with the same result on any number of threads.
	Fit(ctx context.Context, task *Task, threads int) error
}

// Learner is a model that learns by gradient descent, on a loss of its own.
// [Neural] is one for any network that gives each drug a logit.
type Learner interface {
	Params() *autograd.Params[float32]
	// Loss runs a forward pass, and puts on the tape the gradient of the loss,
	// summed over the labelled visits. It keeps all its scratch space there.
	Loss(t *autograd.Tape[float32], histories []History) Tally
	Recipe() Recipe
}

// Recipe is what a Learner asks of its Trainer, beyond the settings.
type Recipe struct {
	// Cooling is the share by which the learning rate falls after each epoch.
	Cooling float64
	// TuneThreshold has each epoch choose its threshold on validation patients.
	TuneThreshold bool
}

// Tracer is a model that can show its work. TraceOf asks it.
type Tracer interface {
	Trace(history History, visit int) Trace
}

// TraceOf describes one visit of a history, as far as the model can.
func TraceOf(model Model, history History, visit int) Trace {
	if tracer, ok := model.(Tracer); ok {
		return tracer.Trace(history, visit)
	}
	return Trace{Prediction: model.Predict([]History{history[:visit+1]})[visit]}
}

// Trace is what one forward pass did with one visit.
type Trace struct {
	Prediction
	// RoleWeights are the weights of eq. 6 at every visit of the history, or nil
	// for a model without DSA.
	RoleWeights [][data.NumKinds][causal.NumRoles]float32
	// Relations is nil for a model without an RGCN.
	Relations *Relations
}

// Relations are the two bipartite graphs that the RGCN read.
type Relations struct {
	// Bounds holds the least strength of each edge type from 1 up. There are
	// fewer than the settings allow when the strengths have few distinct values.
	Bounds []float64
	// Cooccurrence says that the strengths are co-occurrence rates, not effects.
	Cooccurrence bool
	// Cells is indexed by kind (diagnosis or procedure), by the code's position
	// in Visit.Inputs, and by the previous drug's position there.
	Cells [2][][]Relation
}

// Relation is the edge between a code and a previous drug.
type Relation struct {
	Type int
	// ToCode and ToDrug hold, for each layer, the norm of the edge's message.
	ToCode, ToDrug []float32
	// Similarity is the pair's cosine before the first layer and after each.
	Similarity []float32
}
