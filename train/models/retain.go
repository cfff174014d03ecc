package models

import (
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// retainWindow is short because every visit runs both GRUs over its own window.
const retainWindow = 8

// retain is the network of Choi et al., "RETAIN: An Interpretable Predictive
// Model for Healthcare using Reverse Time Attention Mechanism", NeurIPS 2016.
// Two GRUs read a patient's visits backwards. One weighs each visit (alpha), and
// the other each coordinate of its embedding (beta).
type retain[F kernel.Float] struct {
	params            autograd.Params[F]
	embedder          embedder[F]
	alphaGRU, betaGRU *nn.GRU[F]
	alpha, beta, head nn.Linear[F]
}

func retainModel(settings train.Settings, task *train.Task) train.Model {
	return train.NewNeural(newRetain[float32](settings, task), settings, task)
}

func newRetain[F kernel.Float](settings train.Settings, task *train.Task) *retain[F] {
	n := &retain[F]{params: autograd.Params[F]{Seed: settings.Seed}}
	params, dim := &n.params, settings.Network.Dimensions
	n.embedder = newEmbedder(params, settings.Network, task, data.Kinds[:])
	n.alphaGRU, n.alpha = nn.NewGRU(params, "alpha.gru", dim, dim), nn.NewLinear(params, "alpha", dim, 1)
	n.betaGRU, n.beta = nn.NewGRU(params, "beta.gru", dim, dim), nn.NewLinear(params, "beta", dim, dim)
	n.head = newHead(params, dim, task)
	return n
}

func (n *retain[F]) Params() *autograd.Params[F] { return &n.params }

func (n *retain[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	past := newLookback(t, &b, retainWindow, 0)
	v := n.embedder.sum(t, &b, data.Medication)
	for _, kind := range causes {
		v = t.Add(v, n.embedder.sum(t, &b, kind)) // [visits × dim]   step 1
	}
	v = t.Gather(v, past.seen)                                                    // [pairs × dim]
	e := n.alpha.Forward(t, n.alphaGRU.Forward(t, v, past.lengths, nil))          // [pairs × 1]      step 2
	beta := t.Tanh(n.beta.Forward(t, n.betaGRU.Forward(t, v, past.lengths, nil))) // [pairs × dim]    step 3
	context := past.attend(t, e, t.Mul(beta, v))                                  // [visits × dim]   step 4
	return n.head.Forward(t, context)                                             // [visits × drugs] step 5
}
