package models

import (
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// This file has what the published baselines share. Their layers are named
// after the symbols that they compute.

// unitVariance is the bound of a uniform start that stands in for a standard normal one.
const unitVariance = 1.7320508075688772

// deriver is a net with a part that no patient changes. See train.Recipe.Derive.
type deriver[F kernel.Float] interface {
	train.Net[F]
	Derive(*autograd.Tape[F])
}

func newDerived(net deriver[float32], settings train.Settings, task *train.Task) *train.Neural {
	model := train.NewNeural(net, settings, task)
	model.Training.Derive = net.Derive
	return model
}

// reader runs one GRU over a patient's diagnoses, and one over the procedures.
type reader[F kernel.Float] struct {
	embedder[F]
	gru [len(causes)]*nn.GRU[F]
}

func newReader[F kernel.Float](params *autograd.Params[F], size train.Network, task *train.Task, state int) reader[F] {
	r := reader[F]{embedder: newEmbedder(params, size, task, causes[:])}
	for _, kind := range causes {
		r.gru[kind] = nn.NewGRU(params, kind.String()+".gru", size.Dimensions, state)
	}
	return r
}

// read returns relu([h_diag; h_proc]), [visits × 2state]. pool is sum or mean.
func (r *reader[F]) read(t *autograd.Tape[F], b *batch[F], pool func(*autograd.Tape[F], *batch[F], data.Kind) *autograd.Value[F]) *autograd.Value[F] {
	var states [len(causes)]*autograd.Value[F]
	for _, kind := range causes {
		states[kind] = r.gru[kind].Forward(t, pool(t, b, kind), b.lengths, nil)
	}
	return t.ReLU(t.Concat(states[0], states[1]))
}
