package models

import (
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// embedder is how the neural baselines read a visit: as the sum of its codes'
// embeddings. Sizes, first weights and dropout are those of CausalMed.
type embedder[F kernel.Float] struct {
	embedding [data.NumKinds]*autograd.Param[F]
	dropout   float64
}

func newEmbedder[F kernel.Float](params *autograd.Params[F], size train.Network, task *train.Task, kinds []data.Kind) embedder[F] {
	e := embedder[F]{dropout: size.Dropout}
	for _, kind := range kinds {
		e.embedding[kind] = params.NewTable(kind.String()+".embedding", task.Sizes[kind], size.Dimensions, 0.1)
	}
	return e
}

// sum returns [visits × dim].
func (e *embedder[F]) sum(t *autograd.Tape[F], b *batch[F], kind data.Kind) *autograd.Value[F] {
	return t.Gather(e.each(t, b, kind), b.sets[kind])
}

// each returns [codes × dim].
func (e *embedder[F]) each(t *autograd.Tape[F], b *batch[F], kind data.Kind) *autograd.Value[F] {
	return t.Dropout(t.Embed(e.embedding[kind], b.codes[kind]), e.dropout)
}

// mean returns [visits × dim], with zeros for a visit that has no codes.
func (e *embedder[F]) mean(t *autograd.Tape[F], b *batch[F], kind data.Kind) *autograd.Value[F] {
	means := t.Pattern()
	for _, codes := range b.blocks(t, kind) {
		means.AddRange(int32(codes.First), int32(codes.End))
		means.EndRow(1 / F(max(means.Open(), 1)))
	}
	return t.Gather(e.each(t, b, kind), means)
}
