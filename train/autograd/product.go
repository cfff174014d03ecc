package autograd

import "causalmed/train/kernel"

// Constant puts a matrix on the tape without copying it. It gets no gradient.
func (t *Tape[F]) Constant(data []F, rows, cols int) *Value[F] {
	require(len(data) == rows*cols, "the data does not have the value's shape")
	v := t.wrap(nil, rows, cols, data, nil, nil)
	v.held = true
	return v
}

// MatMul returns the matrix product x·y.
func (t *Tape[F]) MatMul(x, y *Value[F]) *Value[F] {
	v := t.record(matMulOp[F]{}, x.Rows, y.Cols, x, y)
	t.Kernel.MatMul(v.matrix(v.Data), x.matrix(x.Data), y.matrix(y.Data), false)
	return v
}

type matMulOp[F kernel.Float] struct{}

func (matMulOp[F]) Backward(t *Tape[F], v *Value[F]) {
	x, y, upstream := v.x, v.y, v.matrix(v.grad)
	grad, started := t.rawGrad(y)
	t.Kernel.MatMul(y.matrix(grad), x.matrix(x.Data).T(), upstream, started)
	if x.op != nil {
		grad, started = t.rawGrad(x)
		t.Kernel.MatMul(x.matrix(grad), upstream, kernel.NewMatrix(t.transposed(y.Data, y.Rows, y.Cols), y.Cols, y.Rows), started)
	}
}

// Transpose returns xᵀ.
func (t *Tape[F]) Transpose(x *Value[F]) *Value[F] {
	return t.wrap(transposeOp[F]{}, x.Cols, x.Rows, t.transposed(x.Data, x.Rows, x.Cols), x, nil)
}

type transposeOp[F kernel.Float] struct{}

func (transposeOp[F]) Backward(t *Tape[F], v *Value[F]) {
	t.give(v.x, t.transposed(v.grad, v.Rows, v.Cols))
}

func (t *Tape[F]) transposed(data []F, rows, cols int) []F {
	flipped := t.floats.take(len(data))
	t.Kernel.Transpose(flipped, data, rows, cols)
	return flipped
}
