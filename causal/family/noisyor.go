package family

import "math"

const (
	// converged is the rise in likelihood that is worth no further pass over the terms.
	converged = 0.02
	maxPasses = 20
	// margin keeps every risk, and every factor of one, away from 0 and 1.
	margin = 1e-7
)

// Count is some rows, and how many of them have the outcome.
type Count struct{ Rows, Outcomes int32 }

// Plus adds two counts.
func (c Count) Plus(other Count) Count {
	return Count{c.Rows + other.Rows, c.Outcomes + other.Outcomes}
}

// Minus takes a part out of a count.
func (c Count) Minus(part Count) Count { return Count{c.Rows - part.Rows, c.Outcomes - part.Outcomes} }

// rate is the share of rows with the outcome, kept away from 0 and 1.
func (c Count) rate() float64 { return (float64(c.Outcomes) + 0.1) / (float64(c.Rows) + 0.2) }

// NoisyOR is a risk that each present cause may switch on and each present inhibitor
// may veto (Pearl 1988, section 4.3.2):
//
//	p = (1 - product of the causes' (1 - strength)) * product of the inhibitors' (1 + strength)
//
// It is fitted a term at a time. The risk is linear in one strength, so a step takes no logarithm.
type NoisyOR struct {
	counts []Count
	// off and allowed are the two products, by count.
	off, allowed []float64
	Terms        []Term
}

// Term is a cause, if its strength is above 0, or an inhibitor, if it is below.
type Term struct {
	// In lists the counts in which it is present.
	In       []int32
	Strength float64
	// Background marks a term that is always a cause. Each count needs one.
	Background bool
}

// Reset starts a model with no terms, reusing the memory of the last.
func (m *NoisyOR) Reset(counts []Count) {
	m.counts, m.off, m.allowed, m.Terms = counts, m.off[:0], m.allowed[:0], m.Terms[:0]
	for range counts {
		m.off, m.allowed = append(m.off, 1), append(m.allowed, 1)
	}
}

// Add adds a term.
func (m *NoisyOR) Add(term Term) {
	m.Terms = append(m.Terms, term)
	m.shift(term.In, 0, term.Strength)
}

// Risk returns the fitted risk of a count.
func (m *NoisyOR) Risk(i int32) float64 { return bounded((1 - m.off[i]) * m.allowed[i]) }

func bounded(risk float64) float64 {
	if risk < margin*margin {
		return margin * margin
	} else if risk > 1-margin*margin {
		return 1 - margin*margin
	}
	return risk
}

// shift changes the strength of a term.
func (m *NoisyOR) shift(in []int32, from, to float64) {
	off, allowed := (1-max(0, to))/(1-max(0, from)), (1+min(0, to))/(1+min(0, from))
	for _, i := range in {
		m.off[i] *= off
		m.allowed[i] *= allowed
	}
}

// Fit climbs to the greatest likelihood.
func (m *NoisyOR) Fit() {
	for range maxPasses {
		rise := 0.0
		for j := range m.Terms {
			rise += m.step(&m.Terms[j])
		}
		if rise < converged {
			return
		}
	}
}

// derivatives are those of the log likelihood in a new term's strength, as a cause and as an inhibitor.
type derivatives struct{ slopeFor, curveFor, slopeAgainst, curveAgainst float64 }

func (m *NoisyOR) derivativesAt(i int32) derivatives {
	p, room, count := m.Risk(i), m.off[i]*m.allowed[i], m.counts[i]
	weight := 1 / (p * (1 - p))
	residual, rows := weight*(float64(count.Outcomes)-float64(count.Rows)*p), weight*float64(count.Rows)
	return derivatives{residual * room, rows * room * room, residual * p, rows * p * p}
}

func (d derivatives) plus(e derivatives) derivatives {
	return derivatives{d.slopeFor + e.slopeFor, d.curveFor + e.curveFor, d.slopeAgainst + e.slopeAgainst, d.curveAgainst + e.curveAgainst}
}

// against reports whether a new term does better as an inhibitor.
func (d derivatives) against() bool {
	return d.slopeAgainst < 0 && (d.slopeFor < 0 || d.slopeAgainst*d.slopeAgainst*d.curveFor > d.slopeFor*d.slopeFor*d.curveAgainst)
}

// statistic is the rise that the first step of a new term expects. It is NaN if the term is nowhere.
func (d derivatives) statistic() float64 {
	if d.against() {
		return d.slopeAgainst * d.slopeAgainst / d.curveAgainst / 2
	}
	return max(0, d.slopeFor) * d.slopeFor / d.curveFor / 2
}

// step is one of Fisher scoring on a term's strength. It returns the rise that it expects.
func (m *NoisyOR) step(t *Term) float64 {
	var d derivatives
	for _, i := range t.In {
		d = d.plus(m.derivativesAt(i))
	}
	from, left := t.Strength, 1-math.Abs(t.Strength)
	// One step may close only most of the way to certainty, from which the way back is slow.
	most := 1 - max(margin, left/50)
	slope, curve, low, high := d.slopeFor/left, d.curveFor/(left*left), 0.0, most
	switch {
	case t.Background:
		low = max(margin, from/50)
	case from < 0 || from == 0 && d.against():
		slope, curve, low, high = d.slopeAgainst/left, d.curveAgainst/(left*left), -most, 0
	}
	if curve == 0 {
		return 0
	}
	t.Strength = max(low, min(high, from+slope/curve))
	m.shift(t.In, from, t.Strength)
	change := t.Strength - from
	return change * (slope - curve*change/2)
}

// Likelihood returns the log likelihood of all the counts.
func (m *NoisyOR) Likelihood() float64 {
	var sum logSum
	for i, count := range m.counts {
		sum.add(count, m.Risk(int32(i)))
	}
	return sum.total()
}

// logSum adds up log likelihoods. Most counts are of one row, and those share a logarithm.
type logSum struct {
	logs    float64
	product float64
	started bool
}

func (s *logSum) add(count Count, risk float64) {
	if !s.started || s.product < 1e-200 {
		*s = logSum{s.total(), 1, true}
	}
	s.power(risk, count.Outcomes)
	s.power(1-risk, count.Rows-count.Outcomes)
}

func (s *logSum) power(chance float64, times int32) {
	if times > 3 {
		s.logs += float64(times) * math.Log(chance)
		return
	}
	for range times {
		s.product *= chance
	}
}

func (s *logSum) total() float64 {
	if !s.started {
		return 0
	}
	return s.logs + math.Log(s.product)
}
