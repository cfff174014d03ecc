package family

import "math"

// logistic fits a risk whose odds each present term multiplies, a term at a time.
type logistic struct{ odds []float64 }

// likelihood returns the greatest log likelihood, or less once that is clearly below a rival's.
func (m *logistic) likelihood(counts []Count, terms []Term, rival float64) float64 {
	m.odds = m.odds[:0]
	for range counts {
		m.odds = append(m.odds, 1)
	}
	for _, term := range terms {
		if term.Background {
			m.scale(term.In, term.Strength/(1-term.Strength))
		}
	}
	for pass := 1; ; pass++ {
		rise := 0.0
		for _, term := range terms {
			rise += m.step(counts, term.In)
		}
		if done := rise < converged || pass == maxPasses; done || pass%2 == 0 {
			var sum logSum
			for i, count := range counts {
				sum.add(count, bounded(m.odds[i]/(1+m.odds[i])))
			}
			if likelihood := sum.total(); done || likelihood+2*rise < rival {
				return likelihood
			}
		}
	}
}

func (m *logistic) scale(in []int32, factor float64) {
	for _, i := range in {
		m.odds[i] *= factor
	}
}

// step moves a term's odds ratio to where its rows' outcomes would be as many as expected, if
// they shared one risk, and further as their risks differ. It returns the rise that it expects.
func (m *logistic) step(counts []Count, in []int32) float64 {
	var rows, outcomes, expected, information float64
	for _, i := range in {
		n, p := float64(counts[i].Rows), m.odds[i]/(1+m.odds[i])
		rows, outcomes = rows+n, outcomes+float64(counts[i].Outcomes)
		expected, information = expected+n*p, information+n*p*(1-p)
	}
	const smoothing = 0.01 // keeps the step finite when all or none have the outcome
	change := math.Log((outcomes + smoothing) / (rows - outcomes + smoothing) * (rows - expected + smoothing) / (expected + smoothing))
	if math.Abs(change) < 0.5 && information > 0 {
		change *= min(3, expected*(1-expected/rows)/information)
	}
	m.scale(in, math.Exp(change))
	return change * (outcomes - expected) / 2
}
