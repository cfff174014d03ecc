package family

import "math"

// logistic is a risk whose odds each present term multiplies. It is fitted a term at a time.
type logistic struct {
	rows []odds
	// terms has an odds ratio in place of each strength.
	terms []Term
	work  int
}

type odds struct {
	Count
	odds float64
}

func (m *logistic) reset(counts []Count) {
	m.rows, m.terms = m.rows[:0], m.terms[:0]
	for _, count := range counts {
		m.rows = append(m.rows, odds{count, 1})
	}
}

func (m *logistic) add(in []int32, ratio float64) {
	m.terms = append(m.terms, Term{In: in, Strength: 1})
	m.scale(&m.terms[len(m.terms)-1], ratio)
}

func (m *logistic) scale(t *Term, factor float64) {
	t.Strength *= factor
	for _, i := range t.In {
		m.rows[i].odds *= factor
	}
}

func (m *logistic) pass() (rise float64) {
	for j := range m.terms {
		rise += m.step(&m.terms[j])
	}
	return rise
}

// step moves a term's odds ratio to where its rows' outcomes would be as many as expected, if
// they shared one risk, and further as their risks differ. It returns the rise that it expects.
func (m *logistic) step(t *Term) float64 {
	var all Count
	var expected, information float64
	for _, i := range t.In {
		row := &m.rows[i]
		without := 1 / (1 + row.odds)
		with := float64(row.Rows) * row.odds * without
		all, expected, information = all.Plus(row.Count), expected+with, information+with*without
	}
	m.work += len(t.In)
	const smoothing = 0.01 // keeps the step finite when all or none have the outcome
	rows, outcomes := float64(all.Rows), float64(all.Outcomes)
	change := math.Log((outcomes + smoothing) / (rows - outcomes + smoothing) * (rows - expected + smoothing) / (expected + smoothing))
	if math.Abs(change) < 0.5 && information > 0 {
		change *= min(3, expected*(1-expected/rows)/information)
	}
	m.scale(t, math.Exp(change))
	return change * (outcomes - expected) / 2
}

func (m *logistic) likelihood() float64 {
	sum := logSum{product: 1}
	for _, row := range m.rows {
		sum.add(row.Count, bounded(row.odds/(1+row.odds)))
	}
	return sum.total()
}
