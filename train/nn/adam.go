package nn

import (
	"math"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// Adam is the optimizer of Kingma and Ba (2015), with their betas and epsilon.
// Unless it has a penalty to apply, it leaves alone the embedding rows that a
// step did not use, so a step's cost does not grow with the vocabulary.
type Adam[F kernel.Float] struct {
	// M and V hold the two moments of each parameter.
	M, V [][]F

	params    []*autograd.Param[F]
	kernel    *kernel.Set[F]
	steps     []kernel.AdamStep[F] // one for each parameter
	penalized bool
}

// Rates are the settings of one step.
type Rates struct {
	Learning float64
	// L2 is added to the gradient; WeightDecay is decoupled from it, as in
	// AdamW (Loshchilov and Hutter, 2019).
	L2, WeightDecay float64
	// GradScale multiplies the gradients, to turn a batch's sum into its mean.
	GradScale float64
}

// NewAdam returns an optimizer with zero moments.
func NewAdam[F kernel.Float](params *autograd.Params[F]) *Adam[F] {
	a := &Adam[F]{params: params.List, kernel: kernel.Fastest[F](), steps: make([]kernel.AdamStep[F], len(params.List))}
	for _, p := range params.List {
		a.M, a.V = append(a.M, make([]F, len(p.Data))), append(a.V, make([]F, len(p.Data)))
	}
	return a
}

// Begin prepares a step. Steps count from 1.
func (a *Adam[F]) Begin(step int, rates Rates) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	// The corrections for the moments' zero start fold into the rate and epsilon.
	first, second := 1-math.Pow(beta1, float64(step)), math.Sqrt(1-math.Pow(beta2, float64(step)))
	a.penalized = rates.L2 > 0 || rates.WeightDecay > 0
	shared := kernel.AdamStep[F]{
		GradScale: F(rates.GradScale), L2: F(rates.L2),
		Beta1: beta1, Rest1: 1 - beta1, Beta2: beta2, Rest2: 1 - beta2,
		Decay: F(1 - rates.Learning*rates.WeightDecay),
		Rate:  F(rates.Learning * second / first), Epsilon: F(epsilon * second),
		Tiny: 1e-24,
	}
	for i, p := range a.params {
		a.steps[i] = shared
		a.steps[i].Rate *= p.Pace
	}
}

// Update applies the step to the ith parameter and empties its gradient.
// Goroutines may update different parameters at once.
func (a *Adam[F]) Update(i int, gradients *autograd.Gradients[F]) {
	p := a.params[i]
	gradients.Drain(p, a.penalized || !p.Table, func(offset int, grad []F) {
		end := offset + len(grad)
		a.kernel.Adam(p.Data[offset:end], a.M[i][offset:end], a.V[i][offset:end], grad, &a.steps[i])
		if p.NonNegative {
			a.kernel.ReLU(p.Data[offset:end], p.Data[offset:end])
		}
	})
	p.Refresh()
}
