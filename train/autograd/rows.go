package autograd

import "causalmed/train/kernel"

// Embed returns pattern·table: a row for each row of the pattern.
func (t *Tape[F]) Embed(table *Param[F], pattern *kernel.Pattern[F]) *Value[F] {
	require(table.Table, "only a table can be embedded")
	v := t.record(embedOp[F]{}, pattern.Rows(), table.Cols, nil, nil)
	v.weight, v.pattern = table, pattern
	t.Kernel.Gather(v.Data, pattern, table.Data, v.Cols, false)
	return v
}

type embedOp[F kernel.Float] struct{}

func (embedOp[F]) Backward(t *Tape[F], v *Value[F]) {
	grad, places := t.gradients.of(v.weight), t.Pattern()
	places.Renumber(v.pattern, func(row int32) int32 {
		grad.zeroed(row)
		return grad.places[row] - 1
	})
	t.Kernel.Scatter(grad.data, places, v.grad, v.Cols)
}

// TableRow returns a row of a table, and its gradient for adding to, in a training pass.
func (t *Tape[F]) TableRow(table *Param[F], row int32) (weights, grad []F) {
	return table.Data[int(row)*table.Cols:][:table.Cols], t.gradients.of(table).zeroed(row)
}

// Gather returns pattern·x: x's rows picked, summed, averaged or repeated.
func (t *Tape[F]) Gather(x *Value[F], pattern *kernel.Pattern[F]) *Value[F] {
	v := t.record(gatherOp[F]{}, pattern.Rows(), x.Cols, x, nil)
	v.pattern = pattern
	t.Kernel.Gather(v.Data, pattern, x.Data, v.Cols, false)
	return v
}

type gatherOp[F kernel.Float] struct{}

func (gatherOp[F]) Backward(t *Tape[F], v *Value[F]) {
	t.Kernel.Scatter(t.Grad(v.x), v.pattern, v.grad, v.Cols)
}

// Scatter returns base + patternᵀ·x: each row of x is added to the rows that
// the pattern lists for it. It consumes base, which nothing else may use.
func (t *Tape[F]) Scatter(base, x *Value[F], pattern *kernel.Pattern[F]) *Value[F] {
	require(base.Cols == x.Cols, "the widths differ")
	v := t.consume(scatterOp[F]{}, base, x)
	v.pattern = pattern
	t.Kernel.Scatter(v.Data, pattern, x.Data, v.Cols)
	return v
}

type scatterOp[F kernel.Float] struct{}

func (scatterOp[F]) Backward(t *Tape[F], v *Value[F]) {
	grad, started := t.rawGrad(v.y)
	t.Kernel.Gather(grad, v.pattern, v.grad, v.Cols, started)
	t.give(v.x, v.grad)
}

// ScaleRows multiplies each row of x by its entry in the column of weights.
func (t *Tape[F]) ScaleRows(x, weights *Value[F]) *Value[F] {
	require(weights.Rows == x.Rows && weights.Cols == 1, "there must be a weight for each row")
	v := t.record(scaleRowsOp[F]{}, x.Rows, x.Cols, x, weights)
	for i, weight := range weights.Data {
		t.Kernel.Scale(v.Row(i), x.Row(i), weight)
	}
	return v
}

type scaleRowsOp[F kernel.Float] struct{}

func (scaleRowsOp[F]) Backward(t *Tape[F], v *Value[F]) {
	weightGrad := t.Grad(v.y)
	for i, weight := range v.y.Data {
		row := v.grad[i*v.Cols:][:v.Cols]
		weightGrad[i] += t.Kernel.Dot(row, v.x.Row(i))
		t.Kernel.Scale(row, row, weight)
	}
	t.give(v.x, v.grad)
}

// Stack returns the rows of x and then those of y.
func (t *Tape[F]) Stack(x, y *Value[F]) *Value[F] {
	require(x.Cols == y.Cols, "the widths differ")
	v := t.record(stackOp[F]{}, x.Rows+y.Rows, x.Cols, x, y)
	copy(v.Data[copy(v.Data, x.Data):], y.Data)
	return v
}

type stackOp[F kernel.Float] struct{}

func (stackOp[F]) Backward(t *Tape[F], v *Value[F]) {
	split := len(v.x.Data)
	t.give(v.x, v.grad[:split])
	t.give(v.y, v.grad[split:])
}

// Concat returns each row of x followed by that of y.
func (t *Tape[F]) Concat(x, y *Value[F]) *Value[F] {
	require(x.Rows == y.Rows, "the heights differ")
	v := t.record(concatOp[F]{}, x.Rows, x.Cols+y.Cols, x, y)
	for i := range v.Rows {
		copy(v.Row(i), x.Row(i))
		copy(v.Row(i)[x.Cols:], y.Row(i))
	}
	return v
}

type concatOp[F kernel.Float] struct{}

func (concatOp[F]) Backward(t *Tape[F], v *Value[F]) {
	offset := 0
	for _, part := range [...]*Value[F]{v.x, v.y} {
		grad := t.floats.take(len(part.Data))
		for i := range v.Rows {
			copy(grad[i*part.Cols:][:part.Cols], v.grad[i*v.Cols+offset:])
		}
		t.give(part, grad)
		offset += part.Cols
	}
}

// Reshape returns x's numbers, in their order, in another shape.
func (t *Tape[F]) Reshape(x *Value[F], rows, cols int) *Value[F] {
	require(rows*cols == len(x.Data), "the sizes differ")
	v := t.wrap(reshapeOp[F]{}, rows, cols, x.Data, x, nil)
	v.held = true
	return v
}

type reshapeOp[F kernel.Float] struct{}

func (reshapeOp[F]) Backward(t *Tape[F], v *Value[F]) { t.give(v.x, v.grad) }
