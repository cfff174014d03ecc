package glm

import (
	"errors"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// errNotIdentified says that the data and the prior do not settle the slopes.
var errNotIdentified = errors.New("the logistic model has no unique finite fit: use a stronger prior")

// information is the negative Hessian of the log posterior, factorised. A row has
// one intercept, so the intercepts' block is diagonal and is eliminated first:
// hundreds of strata then cost a pass each, not a larger factorisation.
type information struct {
	slopes     int
	intercepts []float64 // the diagonal block
	cross      []float64 // strata x slopes
	inverse    []float64 // slopes x slopes: the inverse of the Schur complement
	reduced    []float64 // scratch
}

// inform computes the information at the model's present risks.
func (m *Model) inform() error {
	k := len(m.Columns)
	f := &information{
		slopes: k, intercepts: append([]float64(nil), m.precision[k:]...),
		cross: make([]float64, m.Strata*k), inverse: make([]float64, k*k), reduced: make([]float64, k),
	}
	m.information = f
	schur := make([]float64, k*k) // upper triangle
	for i := range m.patterns {
		p := &m.patterns[i]
		weight := p.rows * m.risk[i] * (1 - m.risk[i])
		columns, stratum := p.terms[:len(p.terms)-1], int(p.terms[len(p.terms)-1])-k
		f.intercepts[stratum] += weight
		for j, a := range columns {
			f.cross[stratum*k+int(a)] += weight
			for _, b := range columns[j:] {
				schur[int(a)*k+int(b)] += weight
			}
		}
	}
	if k == 0 {
		return nil
	}
	for a := range k {
		schur[a*k+a] += m.precision[a]
		for stratum, weight := range f.intercepts {
			cross := f.crossOf(stratum)
			floats.AddScaled(schur[a*k+a:(a+1)*k], -cross[a]/weight, cross[a:])
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(k, schur)) || factor.InverseTo(mat.NewSymDense(k, f.inverse)) != nil {
		return errNotIdentified
	}
	for a := range k {
		for b := range a {
			f.inverse[a*k+b] = f.inverse[b*k+a]
		}
	}
	return nil
}

func (f *information) crossOf(stratum int) []float64 { return f.cross[stratum*f.slopes:][:f.slopes] }

// solve sets x to the inverse of the information times b.
func (f *information) solve(x, b []float64) {
	k := f.slopes
	copy(f.reduced, b)
	for stratum, weight := range f.intercepts {
		if b[k+stratum] != 0 {
			floats.AddScaled(f.reduced, -b[k+stratum]/weight, f.crossOf(stratum))
		}
	}
	for a := range k {
		x[a] = floats.Dot(f.inverse[a*k:][:k], f.reduced)
	}
	for stratum, weight := range f.intercepts {
		x[k+stratum] = (b[k+stratum] - floats.Dot(f.crossOf(stratum), x[:k])) / weight
	}
}
