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

// Likelihood returns the log likelihood of the rows at their own rate.
func (c Count) Likelihood() float64 {
	return xLogX(c.Outcomes) + xLogX(c.Rows-c.Outcomes) - xLogX(c.Rows)
}

func xLogX(x int32) float64 { return float64(x) * math.Log(max(1, float64(x))) }

// rate is the share of rows with the outcome, kept away from 0 and 1.
func (c Count) rate() float64 { return (float64(c.Outcomes) + 0.1) / (float64(c.Rows) + 0.2) }

// noisyOR is a risk that each present cause may switch on and each present inhibitor
// may veto (Pearl 1988, section 4.3.2):
//
//	p = (1 - product of the causes' (1 - strength)) * product of the inhibitors' (1 + strength)
//
// It is fitted a term at a time. The risk is linear in one strength, so a step takes no logarithm.
type noisyOR struct {
	rows  []gate
	terms []Term
	// work counts the rows that steps have read.
	work int
}

// gate is a count, with the two products that make its risk.
type gate struct {
	Count
	off, allowed float64
}

func (g *gate) risk() float64 { return bounded((1 - g.off) * g.allowed) }

// Term is a cause, if its strength is above 0, or an inhibitor, if it is below.
type Term struct {
	// In lists the counts in which it is present.
	In       []int32
	Strength float64
	// Background marks a term that is always a cause. Each count needs one.
	Background bool
}

// reset starts a model with no terms, reusing the memory of the last.
func (m *noisyOR) reset(counts []Count) {
	m.rows, m.terms = m.rows[:0], m.terms[:0]
	for _, count := range counts {
		m.rows = append(m.rows, gate{count, 1, 1})
	}
}

func (m *noisyOR) add(term Term) {
	m.terms = append(m.terms, term)
	m.shift(term.In, 0, term.Strength)
}

func bounded(risk float64) float64 {
	if risk < margin*margin {
		return margin * margin
	} else if risk > 1-margin*margin {
		return 1 - margin*margin
	}
	return risk
}

// shift changes the strength of a term.
func (m *noisyOR) shift(in []int32, from, to float64) {
	if from == to {
		return
	}
	off, allowed := (1-max(0, to))/(1-max(0, from)), (1+min(0, to))/(1+min(0, from))
	for _, i := range in {
		g := &m.rows[i]
		g.off, g.allowed = g.off*off, g.allowed*allowed
	}
}

// fit climbs to the greatest likelihood.
func (m *noisyOR) fit() {
	for pass := 0; pass < maxPasses && m.pass() > converged; pass++ {
		continue
	}
}

// pass takes a step in each term, and returns the rise that it expects.
func (m *noisyOR) pass() (rise float64) {
	for j := range m.terms {
		rise += m.step(&m.terms[j])
	}
	return rise
}

// derivatives are those of the log likelihood in a new term's strength, as a cause and as an inhibitor.
type derivatives struct{ slopeFor, curveFor, slopeAgainst, curveAgainst float64 }

func (m *noisyOR) derivativesOver(in []int32) derivatives {
	var slopeFor, curveFor, slopeAgainst, curveAgainst float64
	for _, i := range in {
		g := &m.rows[i]
		p, room, rows := g.risk(), g.off*g.allowed, float64(g.Rows)
		weight, residual := 1/(p*(1-p)), float64(g.Outcomes)-rows*p
		slopeFor, curveFor = slopeFor+weight*room*residual, curveFor+weight*room*rows*room
		slopeAgainst, curveAgainst = slopeAgainst+weight*p*residual, curveAgainst+weight*p*rows*p
	}
	m.work += len(in)
	return derivatives{slopeFor, curveFor, slopeAgainst, curveAgainst}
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
func (m *noisyOR) step(t *Term) float64 {
	d := m.derivativesOver(t.In)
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

// likelihood returns the log likelihood of all the counts.
func (m *noisyOR) likelihood() float64 {
	sum := logSum{product: 1}
	for i := range m.rows {
		sum.add(m.rows[i].Count, m.rows[i].risk())
	}
	return sum.total()
}

// worth returns the likelihood that the model would lose without a term that it has.
func (m *noisyOR) worth(t Term) float64 {
	with, without := logSum{product: 1}, logSum{product: 1}
	off, allowed := 1/(1-max(0, t.Strength)), 1/(1+min(0, t.Strength))
	for _, i := range t.In {
		g := &m.rows[i]
		with.add(g.Count, g.risk())
		without.add(g.Count, bounded((1-g.off*off)*g.allowed*allowed))
	}
	return with.total() - without.total()
}

// logSum adds up log likelihoods. Most counts are of a few rows, and those share a logarithm.
type logSum struct{ logs, product float64 }

func (s *logSum) add(count Count, risk float64) {
	if s.product < 1e-100 {
		*s = logSum{s.total(), 1}
	}
	s.power(risk, count.Outcomes)
	s.power(1-risk, count.Rows-count.Outcomes)
}

func (s *logSum) power(chance float64, times int32) {
	if times > 7 {
		s.logs += float64(times) * math.Log(chance)
		return
	}
	square := chance * chance
	powers := [...]float64{1, chance, square, square * chance}
	s.product *= powers[times&3] * [...]float64{1, square * square}[times>>2&1]
}

func (s *logSum) total() float64 { return s.logs + math.Log(s.product) }
