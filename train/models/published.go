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

// each returns [codes × dim].
func (e *embedder[F]) each(t *autograd.Tape[F], b *batch[F], kind data.Kind) *autograd.Value[F] {
	return t.Dropout(t.Embed(e.embedding[kind], b.codes[kind]), e.dropout)
}

// mean returns [visits × dim], with zeros for a visit that has no codes.
func (e *embedder[F]) mean(t *autograd.Tape[F], b *batch[F], kind data.Kind) *autograd.Value[F] {
	means := t.Pattern()
	for _, codes := range b.blocks(kind) {
		means.AddRange(int32(codes.First), int32(codes.End))
		means.EndRow(1 / F(max(means.Open(), 1)))
	}
	return t.Gather(e.each(t, b, kind), means)
}

// blocks gives each visit one query, whose keys are its codes of a kind.
func (b *batch[F]) blocks(kind data.Kind) autograd.Blocks {
	blocks, end := make(autograd.Blocks, 0, b.sets[kind].Rows()), 0
	for visit := range b.visits {
		first := end
		end += len(visit.Inputs[kind])
		blocks = append(blocks, autograd.Block{Queries: 1, First: first, End: end})
	}
	return blocks
}

// earlier gives each visit one query, whose keys are the visits that follow the
// patient's earlier ones, and so have their drugs as inputs. It has at most so many.
func (b *batch[F]) earlier(most int) autograd.Blocks {
	blocks := make(autograd.Blocks, 0, b.sets[0].Rows())
	for _, history := range b.histories {
		for position := range history {
			end := len(blocks) + 1
			blocks = append(blocks, autograd.Block{Queries: 1, First: end - min(position, most), End: end})
		}
	}
	return blocks
}

// pool averages each block's rows of x by the softmax of their column of scores.
func pool[F kernel.Float](t *autograd.Tape[F], scores, x *autograd.Value[F], blocks autograd.Blocks) *autograd.Value[F] {
	return t.Blend(t.Weigh(scores, blocks, 1, false), x, blocks)
}
