package autograd

import (
	"math"

	"causalmed/train/kernel"
)

// NoisyOr returns the logit of 1 - (1 - sigmoid(x))·exp(-hazard): the chance of
// an event that x brings about, or else an independent cause with that hazard
// (Pearl, 1988). A negative hazard counts as none.
func (t *Tape[F]) NoisyOr(x, hazard *Value[F]) *Value[F] {
	const certain = 700 // beyond it, exp overflows
	v := t.recordPair(noisyOrOp[F]{}, x, hazard)
	v.held = true
	copy(v.Data, x.Data)
	for i, u := range hazard.Data {
		switch logit := float64(x.Data[i]); {
		case u > 0 && logit > certain:
			v.Data[i] += u
		case u > 0:
			v.Data[i] = u + F(math.Log(math.Exp(logit)-math.Expm1(-float64(u))))
		}
	}
	return v
}

type noisyOrOp[F kernel.Float] struct{}

func (noisyOrOp[F]) Backward(t *Tape[F], v *Value[F]) {
	hazardGrad := t.Grad(v.y)
	for i, u := range v.y.Data {
		if u > 0 {
			hazardGrad[i] += v.grad[i] * F(1+math.Exp(-float64(v.Data[i])))
			v.grad[i] *= F(math.Exp(float64(v.x.Data[i] + u - v.Data[i])))
		}
	}
	t.give(v.x, v.grad)
}
