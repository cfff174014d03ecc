package family

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxRounds bounds how often Choose looks through all the candidates.
	maxRounds = 10
	// A candidate is fitted once its score statistic reaches a share of its cost. The statistic understates
	// an inhibitor of few rows by up to a half, and otherwise errs little or on the high side.
	sieve, inhibitorSieve, fewRows = 0.8, 0.35, 1000
	// hopeless is the share below which a candidate is not looked at again, once the model has taken shape.
	hopeless = 0.15
)

// Candidate is a term that a NoisyOR may take.
type Candidate struct {
	In []int32
	// Cost is the likelihood that it must add.
	Cost     float64
	Required bool
}

// Choice is a candidate that was taken.
type Choice struct {
	Candidate int
	Strength  float64
	// Gain is the likelihood that it adds, less its cost.
	Gain float64
	// Effect is its mean change in risk over all rows. SE is the error that comes from its own strength.
	Effect, SE float64
}

// Choose gives the model those candidates that are worth their cost, as causes or as
// inhibitors, and returns them in order. Each round adds the best while any is worth
// it, fits the whole model again, and drops those that no longer are.
func (m *NoisyOR) Choose(candidates []Candidate) []Choice {
	c := chooser{NoisyOR: m, candidates: candidates, fixed: len(m.Terms), closed: make([]bool, len(candidates))}
	for i, candidate := range candidates {
		if candidate.Required {
			c.take(Choice{Candidate: i})
		}
	}
	m.Fit()
	for round := range maxRounds {
		if !c.grow(round > 0) {
			break
		}
		m.Fit()
		c.prune()
	}
	c.prune()
	c.measure()
	slices.SortFunc(c.choices, func(a, b Choice) int { return a.Candidate - b.Candidate })
	return c.choices
}

type chooser struct {
	*NoisyOR
	candidates []Candidate
	// The choices run parallel to the terms after the first few, which are fixed.
	fixed   int
	choices []Choice
	// closed marks the candidates that were taken, even if dropped since, and the hopeless.
	closed  []bool
	byCount [][4]float32
}

func (c *chooser) take(choice Choice) {
	c.Add(Term{In: c.candidates[choice.Candidate].In, Strength: choice.Strength})
	c.choices, c.closed[choice.Candidate] = append(c.choices, choice), true
}

// grow adds candidates, the best first, and reports whether it added any.
func (c *chooser) grow(shaped bool) bool {
	c.byCount = c.byCount[:0]
	for i := range int32(len(c.rows)) {
		d := c.derivativesOver([]int32{i})
		c.byCount = append(c.byCount, [4]float32{float32(d.slopeFor), float32(d.curveFor), float32(d.slopeAgainst), float32(d.curveAgainst)})
	}
	var queue []Choice
	for i, candidate := range c.candidates {
		if c.closed[i] {
			continue
		}
		var slopeFor, curveFor, slopeAgainst, curveAgainst float32
		for _, row := range candidate.In {
			d := &c.byCount[row]
			slopeFor, curveFor, slopeAgainst, curveAgainst = slopeFor+d[0], curveFor+d[1], slopeAgainst+d[2], curveAgainst+d[3]
		}
		d := derivatives{float64(slopeFor), float64(curveFor), float64(slopeAgainst), float64(curveAgainst)}
		share, passes := c.promise(i, d)
		if c.closed[i] = shaped && share < hopeless; !passes {
			continue
		}
		choice := Choice{Candidate: i, Gain: (share - 1) * candidate.Cost}
		if len(candidate.In) < fewRows {
			choice = c.try(i)
		}
		if choice.Gain > 0 || len(candidate.In) >= fewRows {
			queue = append(queue, choice)
		}
	}
	byGain := func(a, b Choice) int { return cmp.Compare(b.Gain, a.Gain) }
	slices.SortStableFunc(queue, byGain)
	before := len(c.choices)
	for len(queue) > 0 {
		// Those that were added since it was tried may have taken its place.
		next := queue[0].Candidate
		queue = queue[1:]
		if _, passes := c.promise(next, c.derivativesOver(c.candidates[next].In)); !passes {
			continue
		}
		choice := c.try(next)
		if at, _ := slices.BinarySearchFunc(queue, choice, byGain); choice.Gain > 0 && at > 0 {
			queue = slices.Insert(queue, at, choice)
		} else if choice.Gain > 0 {
			c.take(choice)
			if c.outside(c.candidates[choice.Candidate].In) < 0.9 {
				c.Fit() // a common code takes much from the background, which changes the worth of all others
			}
		}
	}
	return len(c.choices) > before
}

// promise returns a candidate's score statistic as a share of its cost, and whether that is worth a fit.
func (c *chooser) promise(i int, d derivatives) (share float64, passes bool) {
	in := c.candidates[i].In
	share = d.statistic() / c.outside(in) / c.candidates[i].Cost
	return share, share > sieve || share > inhibitorSieve && d.against() && len(in) < fewRows
}

// outside returns the share of the counts that a term lacks. A term's worth with the background held
// still is about that share of its worth with the background fitted again.
func (c *chooser) outside(in []int32) float64 {
	return max(0.1, 1-float64(len(in))/float64(len(c.rows)))
}

// try fits one more term while the others stay as they are, and takes it out again.
func (c *chooser) try(i int) Choice {
	term := Term{In: c.candidates[i].In}
	for pass := 0; pass < maxPasses && c.step(&term) > converged; pass++ {
		continue
	}
	gain := c.worth(term)/c.outside(term.In) - c.candidates[i].Cost
	c.shift(term.In, term.Strength, 0)
	return Choice{Candidate: i, Strength: term.Strength, Gain: gain}
}

// worth returns the likelihood that the model would lose without a term that it has.
func (c *chooser) worth(t Term) float64 {
	with, without := logSum{product: 1}, logSum{product: 1}
	off, allowed := 1/(1-max(0, t.Strength)), 1/(1+min(0, t.Strength))
	for _, i := range t.In {
		g := &c.rows[i]
		with.add(g.Count, g.risk())
		without.add(g.Count, bounded((1-g.off*off)*g.allowed*allowed))
	}
	return with.total() - without.total()
}

// prune brings the choices up to date, and drops the worst while it is not worth its cost.
func (c *chooser) prune() {
	for {
		worst, least := -1, 0.0
		for j := range c.choices {
			choice, term := &c.choices[j], c.Terms[c.fixed+j]
			candidate := c.candidates[choice.Candidate]
			choice.Strength, choice.Gain = term.Strength, c.worth(term)*c.outside(term.In)-candidate.Cost
			if choice.Gain < least && !candidate.Required {
				worst, least = j, choice.Gain
			}
		}
		if worst < 0 {
			return
		}
		term := c.Terms[c.fixed+worst]
		c.shift(term.In, term.Strength, 0)
		c.Terms, c.choices = slices.Delete(c.Terms, c.fixed+worst, c.fixed+worst+1), slices.Delete(c.choices, worst, worst+1)
		if math.Abs(term.Strength)*float64(len(term.In)) > 0.002*float64(len(c.rows)) {
			c.Fit()
		}
	}
}

// measure gives the choices their effects. A cause acts on what is left of the risk, and an inhibitor on the risk.
func (c *chooser) measure() {
	var allRoom, allRisk float64
	for i := range c.rows {
		allRoom, allRisk = allRoom+c.rows[i].off*c.rows[i].allowed, allRisk+c.rows[i].risk()
	}
	for j := range c.choices {
		term := c.Terms[c.fixed+j]
		d, left := c.derivativesOver(term.In), 1-math.Abs(term.Strength)
		var room, risk float64
		for _, i := range term.In {
			room, risk = room+c.rows[i].off*c.rows[i].allowed, risk+c.rows[i].risk()
		}
		reach, curve := allRoom+room*(1/left-1), d.curveFor
		if term.Strength < 0 {
			reach, curve = allRisk+risk*(1/left-1), d.curveAgainst
		}
		reach /= float64(len(c.rows))
		c.choices[j].Effect, c.choices[j].SE = term.Strength*reach, min(0.5, reach*left/math.Sqrt(curve*c.outside(term.In)+margin))
	}
}
