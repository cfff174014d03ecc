package nn

import (
	"slices"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// LayerNorm standardizes each row, and then applies a gain and a bias.
type LayerNorm[F kernel.Float] struct{ Gain, Bias *autograd.Param[F] }

// NewLayerNorm starts with a gain of 1 and no bias.
func NewLayerNorm[F kernel.Float](params *autograd.Params[F], name string, width int) LayerNorm[F] {
	l := LayerNorm[F]{params.New(name+".gain", 1, width, 0), params.New(name+".bias", 1, width, 0)}
	for i := range l.Gain.Data {
		l.Gain.Data[i] = 1
	}
	return l
}

// Forward keeps x's shape.
func (l LayerNorm[F]) Forward(t *autograd.Tape[F], x *autograd.Value[F]) *autograd.Value[F] {
	return t.LayerNorm(x, l.Gain, l.Bias)
}

// BatchNorm standardizes each column. Its running moments are no parameters,
// and must be saved beside them.
type BatchNorm[F kernel.Float] struct {
	LayerNorm[F]
	Running autograd.Moments[F]
}

// NewBatchNorm starts with running means of 0 and variances of 1.
func NewBatchNorm[F kernel.Float](params *autograd.Params[F], name string, width int) BatchNorm[F] {
	return BatchNorm[F]{NewLayerNorm(params, name, width), autograd.Moments[F]{Mean: make([]F, width), Variance: slices.Repeat([]F{1}, width)}}
}

// Forward keeps x's shape.
func (b BatchNorm[F]) Forward(t *autograd.Tape[F], x *autograd.Value[F]) *autograd.Value[F] {
	return t.BatchNorm(x, b.Gain, b.Bias, b.Running)
}
