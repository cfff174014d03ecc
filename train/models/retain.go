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
	seen, lengths, windows := lookBack(t, &b)
	v := n.embedder.sum(t, &b, data.Medication)
	for _, kind := range causes {
		v = t.Add(v, n.embedder.sum(t, &b, kind)) // [visits × dim]   step 1
	}
	v = t.Gather(v, seen)                                                    // [pairs × dim]
	e := n.alpha.Forward(t, n.alphaGRU.Forward(t, v, lengths, nil))          // [pairs × 1]      step 2
	beta := t.Tanh(n.beta.Forward(t, n.betaGRU.Forward(t, v, lengths, nil))) // [pairs × dim]    step 3
	context := pool(t, e, t.Mul(beta, v), windows)                           // [visits × dim]   step 4
	return n.head.Forward(t, context)                                        // [visits × drugs] step 5
}

// lookBack pairs each visit with itself and those before it in its window, latest first. seen picks
// the visit that each pair looks at, and lengths and windows say which pairs are each visit's.
func lookBack[F kernel.Float](t *autograd.Tape[F], b *batch[F]) (seen *kernel.Pattern[F], lengths []int32, windows autograd.Blocks) {
	windows = b.earlier(t, retainWindow-1)
	seen, lengths = t.Pattern(), t.Ints(len(windows))
	for visit, earlier := range windows {
		first, pairs := seen.Rows(), 1+earlier.End-earlier.First
		for back := range pairs {
			seen.Pick(int32(visit - back))
		}
		windows[visit].First, windows[visit].End, lengths = first, first+pairs, append(lengths, int32(pairs))
	}
	return seen, lengths, windows
}
