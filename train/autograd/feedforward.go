package autograd

import "causalmed/train/kernel"

// Slab is some hidden units: their weights in, their biases and their weights out.
type Slab[F kernel.Float] struct{ In, Bias, Out *Param[F] }

// FeedForward returns dropout(relu(x·In + Bias))·Out, summed over the slabs, plus
// a bias. A wide layer goes a slab at a time, so that its weights stay in the
// first-level cache, and the hidden units are kept only if Backward needs them.
func (t *Tape[F]) FeedForward(x *Value[F], slabs []Slab[F], bias *Param[F], dropout float64) *Value[F] {
	k, units, most := t.Kernel, 0, 0
	for _, slab := range slabs {
		units, most = units+slab.In.Cols, max(most, slab.In.Cols)
	}
	if !t.Training() {
		units, dropout = most, 0
	}
	kept := t.floats.take(x.Rows * units)
	v := t.record(feedForwardOp[F]{slabs, kept, most}, x.Rows, bias.Cols, x, nil)
	v.bias, v.scale = bias, F(1/(1-dropout))
	fill(v.Data, bias.Data)
	for _, slab := range slabs {
		hidden := kept[:x.Rows*slab.In.Cols]
		matrix := kernel.NewMatrix(hidden, x.Rows, slab.In.Cols)
		fill(hidden, slab.Bias.Data)
		k.MatMul(matrix, x.matrix(x.Data), slab.In.matrix(slab.In.Data), true)
		k.ReLU(hidden, hidden)
		if dropout > 0 {
			k.Dropout(hidden, hidden, uint32(t.random.Uint64()), uint32(dropout*(1<<31)), v.scale)
		}
		k.MatMul(v.matrix(v.Data), matrix, slab.Out.matrix(slab.Out.Data), true)
		if t.Training() {
			kept = kept[len(hidden):]
		}
	}
	return v
}

type feedForwardOp[F kernel.Float] struct {
	slabs  []Slab[F]
	hidden []F
	widest int
}

func (op feedForwardOp[F]) Backward(t *Tape[F], v *Value[F]) {
	k, x, ones := t.Kernel, v.x, kernel.NewMatrix(t.ones(v.Rows), 1, v.Rows)
	learn := func(p *Param[F], inputs, upstream kernel.Matrix[F]) {
		grad, started := t.gradients.of(p).touch(0)
		k.MatMul(p.matrix(grad), inputs, upstream, started)
	}
	learn(v.bias, ones, v.matrix(v.grad))
	scaled, scratch, inputGrad := t.floats.take(len(v.grad)), t.floats.take(v.Rows*op.widest), x.matrix(t.Grad(x))
	k.Scale(scaled, v.grad, v.scale)
	kept := op.hidden
	for _, slab := range op.slabs {
		units := slab.In.Cols
		hidden, grad := kept[:v.Rows*units], scratch[:v.Rows*units]
		upstream := kernel.NewMatrix(grad, v.Rows, units)
		learn(slab.Out, kernel.NewMatrix(hidden, v.Rows, units).T(), v.matrix(v.grad))
		k.MatMul(upstream, v.matrix(scaled), kernel.NewMatrix(slab.Out.transposed, v.Cols, units), false)
		k.ReLUGrad(grad, hidden) // a dropped unit is zero too
		learn(slab.In, x.matrix(x.Data).T(), upstream)
		learn(slab.Bias, ones, upstream)
		k.MatMul(inputGrad, upstream, kernel.NewMatrix(slab.In.transposed, units, x.Cols), true)
		kept = kept[len(hidden):]
	}
}

func (p *Param[F]) matrix(data []F) kernel.Matrix[F] { return kernel.NewMatrix(data, p.Rows, p.Cols) }

// fill repeats a row all through a matrix.
func fill[F kernel.Float](matrix, row []F) {
	for done := copy(matrix, row); done < len(matrix); done *= 2 {
		copy(matrix[done:], matrix[:done])
	}
}
