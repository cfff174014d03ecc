package train

import (
	"sync"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// Net is a differentiable model. It is generic so that tests can check its
// gradients in float64.
type Net[F kernel.Float] interface {
	Params() *autograd.Params[F]
	// Logits returns [visits × drugs] for the histories' visits in order. It
	// keeps all its scratch space on the tape, and may add a loss of its own
	// there, summed over the labelled visits.
	Logits(t *autograd.Tape[F], histories []History) *autograd.Value[F]
}

// Neural makes a Net, with the loss of eq. 19, a Model and a Learner.
type Neural struct {
	Net       Net[float32]
	Objective *Objective[float32]
	// Counted is what the net took from training visits, beside its weights.
	Counted  []Tensor
	Training Recipe
}

// NewNeural trains a net on the loss of the settings.
func NewNeural(net Net[float32], settings Settings, task *Task) *Neural {
	return &Neural{Net: net, Objective: NewObjective[float32](task, settings.Loss, settings.Threshold)}
}

// tapes are shared by all that infer, so that their storage is reused.
var tapes = sync.Pool{New: func() any { return autograd.NewTape[float32]() }}

// Infer lends a tape for one forward pass.
func Infer(pass func(t *autograd.Tape[float32])) {
	t := tapes.Get().(*autograd.Tape[float32])
	defer tapes.Put(t)
	t.Infer()
	pass(t)
}

// Predictions applies eq. 14's sigmoid. They outlive the tape.
func Predictions(t *autograd.Tape[float32], logits *autograd.Value[float32]) []Prediction {
	scores, predictions := make([]float32, len(logits.Data)), make([]Prediction, logits.Rows)
	t.Kernel.Sigmoid(scores, logits.Data)
	for i := range predictions {
		predictions[i].Scores = scores[i*logits.Cols:][:logits.Cols:logits.Cols]
	}
	return predictions
}

// InferEach joins the predictions of each pass over the histories.
func InferEach(histories []History, predict func(*autograd.Tape[float32], []History) []Prediction) (predictions []Prediction) {
	EachPass(histories, func(pass []History, repeated int) {
		Infer(func(t *autograd.Tape[float32]) { predictions = append(predictions, predict(t, pass)[repeated:]...) })
	})
	return predictions
}

// TensorsOf returns a network's weights.
func TensorsOf(params *autograd.Params[float32]) (tensors []Tensor) {
	for _, p := range params.List {
		tensors = append(tensors, Tensor{p.Name, []int{p.Rows, p.Cols}, p.Data})
	}
	return tensors
}

// Predict implements Model.
func (n *Neural) Predict(histories []History) []Prediction {
	return InferEach(histories, func(t *autograd.Tape[float32], pass []History) []Prediction {
		return Predictions(t, n.Net.Logits(t, pass))
	})
}

// Tensors implements Model.
func (n *Neural) Tensors() []Tensor { return append(TensorsOf(n.Params()), n.Counted...) }

// Params implements Learner.
func (n *Neural) Params() *autograd.Params[float32] { return n.Net.Params() }

// Loss implements Learner.
func (n *Neural) Loss(t *autograd.Tape[float32], histories []History) Tally {
	return n.Objective.Apply(t, n.Net.Logits(t, histories), histories)
}

// Recipe implements Learner.
func (n *Neural) Recipe() Recipe { return n.Training }
