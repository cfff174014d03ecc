package autograd

import "causalmed/train/kernel"

// Publish copies x into a parameter, so that many passes can read what one has
// computed. Backward then takes the parameter's gradient for x's, and leaves
// the optimizer none. So it must run after those passes, and after Collect.
func (t *Tape[F]) Publish(p *Param[F], x *Value[F]) {
	require(p.Rows == x.Rows && p.Cols == x.Cols, "the shapes differ")
	copy(p.Data, x.Data)
	p.Refresh()
	v := t.record(publishOp[F]{}, 0, 0, x, nil)
	v.weight = p
	t.Grad(v) // or Backward would pass it by
}

type publishOp[F kernel.Float] struct{}

func (publishOp[F]) Backward(t *Tape[F], v *Value[F]) {
	sum := t.Grad(v.x)
	t.gradients.Drain(v.weight, false, func(offset int, grad []F) {
		part := sum[offset:][:len(grad)]
		t.Kernel.AddScaled(part, part, grad, 1)
	})
}

// Collect moves the gradients of all that this pass published from other to its own.
func (t *Tape[F]) Collect(other *Gradients[F]) {
	for _, v := range t.values.items[:t.values.used] {
		if _, published := v.op.(publishOp[F]); published {
			t.gradients.Absorb(v.weight, other)
		}
	}
}
