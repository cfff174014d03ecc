package models

import (
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// micron is the network of Yang et al., "Change Matters: Medication Change
// Prediction with Recurrent Residual Networks", IJCAI 2021. One prescription
// network maps a state of health to drugs, and a change of health to a change of
// drugs. A reconstruction loss makes the two agree.
type micron[F kernel.Float] struct {
	params   autograd.Params[F]
	embedder embedder[F]
	health   nn.Linear[F]
	// hidden and head are the prescription network.
	hidden, head nn.Linear[F]
	// add and keep are the logits that a drug must reach to join the previous
	// visit's set, and to stay in it.
	add, keep *autograd.Param[F]
}

func micronModel(settings train.Settings, task *train.Task) train.Model {
	return train.NewNeural(newMicron[float32](settings, task), settings, task)
}

func newMicron[F kernel.Float](settings train.Settings, task *train.Task) *micron[F] {
	const widening = 4
	n := &micron[F]{params: autograd.Params[F]{Seed: settings.Seed}}
	params, dim, drugs := &n.params, settings.Network.Dimensions, task.Sizes[data.Medication]
	n.embedder = newEmbedder(params, settings.Network, task, causes[:])
	n.health = nn.NewLinear(params, "health", len(causes)*dim, dim)
	n.hidden, n.head = nn.NewLinear(params, "hidden", dim, widening*dim), newHead(params, widening*dim, task)
	n.add, n.keep = params.New("add", 1, drugs, 0), params.New("keep", 1, drugs, 0)
	return n
}

func (n *micron[F]) Params() *autograd.Params[F] { return &n.params }

func (n *micron[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	previous := b.previous(t)
	codes := t.Concat(n.embedder.sum(t, &b, data.Diagnosis), n.embedder.sum(t, &b, data.Procedure))
	health := n.health.Forward(t, codes)                            // [visits × dim]
	residual := t.AddScaled(health, t.Gather(health, previous), -1) // [visits × dim]

	// The head is linear, so it can take the previous visit's drugs and their
	// change as one sum. At a first visit, the change is the whole state.
	state, change := t.ReLU(n.hidden.Forward(t, health)), t.ReLU(n.hidden.Forward(t, residual)) // [visits × 4dim]
	updated := n.head.Forward(t, t.Add(t.Gather(state, previous), change))                      // [visits × drugs]
	if t.Training() {
		addReconstructionLoss(t, &b, updated, n.head.Forward(t, state))
	}
	return t.AddScaled(updated, n.thresholds(t, &b), -1)
}

// thresholds returns the logit that each drug must reach at each visit, which
// is zero at a first visit.
func (n *micron[F]) thresholds(t *autograd.Tape[F], b *batch[F]) *autograd.Value[F] {
	later, taken := t.Pattern(), b.taken(t, n.add.Cols)
	for _, history := range b.histories {
		for position := range history {
			if position > 0 {
				later.Add(0)
			}
			later.EndRow(1)
		}
	}
	add, keep := t.Gather(t.Use(n.add), later), t.Gather(t.Use(n.keep), later)
	return t.Add(add, t.Mul(taken, t.AddScaled(keep, add, -1)))
}

// addReconstructionLoss adds each labelled visit's mean squared gap between the
// probabilities of two sets of logits.
func addReconstructionLoss[F kernel.Float](t *autograd.Tape[F], b *batch[F], x, y *autograd.Value[F]) {
	k, size := t.Kernel, len(x.Data)
	p, q, gap := t.Floats(size), t.Floats(size), t.Floats(size)
	k.Sigmoid(p, x.Data)
	k.Sigmoid(q, y.Data)
	for i := range train.Labelled(b.histories...) {
		k.AddScaled(gap[i*x.Cols:][:x.Cols], p[i*x.Cols:][:x.Cols], q[i*x.Cols:][:x.Cols], -1)
	}
	perDrug := 1 / F(x.Cols)
	t.Loss += float64(perDrug * k.Dot(gap, gap))

	addSlope := func(logits *autograd.Value[F], scores []F, scale F) {
		slope, grad := t.Floats(size), t.Grad(logits)
		copy(slope, gap)
		k.SigmoidGrad(slope, scores)
		k.AddScaled(grad, grad, slope, scale)
	}
	addSlope(x, p, 2*perDrug)
	addSlope(y, q, -2*perDrug)
}
