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

// What an unrecorded cause of everything, such as severity, does is measured on the CommonCodes
// commonest codes. An edge or a link must have StandOut times that, however many the visits.
const (
	CommonCodes = 60
	StandOut    = 4
)

// Candidate is a term that a Model may take.
type Candidate struct {
	In []int32
	// Cost is the likelihood that it must add.
	Cost     float64
	Required bool
	// Code marks one of the many candidates of which most are no cause.
	Code bool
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
func (m *Model) Choose(candidates []Candidate) []Choice {
	c := chooser{Model: m, candidates: candidates, fixed: len(m.cells.terms), closed: make([]bool, len(candidates))}
	for i, candidate := range candidates {
		if candidate.Required {
			c.take(Choice{Candidate: i})
		}
	}
	m.cells.fit()
	for round := range maxRounds {
		if !c.grow(round > 0) {
			break
		}
		m.cells.fit()
		c.prune()
	}
	c.usual = c.usualStrength()
	c.prune()
	c.measure()
	slices.SortFunc(c.choices, func(a, b Choice) int { return a.Candidate - b.Candidate })
	return c.choices
}

type chooser struct {
	*Model
	candidates []Candidate
	// The choices run parallel to the terms after the first few, which are fixed.
	fixed   int
	choices []Choice
	// closed marks the candidates that were taken, even if dropped since, and the hopeless.
	closed []bool
	// usual is the strength that a code seems to have when it is no cause.
	usual float64
}

func (c *chooser) take(choice Choice) {
	c.Add(Term{In: c.candidates[choice.Candidate].In, Strength: choice.Strength})
	c.choices, c.closed[choice.Candidate] = append(c.choices, choice), true
}

func byGain(a, b Choice) int { return cmp.Compare(b.Gain, a.Gain) }

// grow adds candidates, the best first, and reports whether it added any.
func (c *chooser) grow(shaped bool) bool {
	queue, before := c.shortlist(shaped), len(c.choices)
	for len(queue) > 0 {
		// Those that were added since it was tried may have taken its place.
		choice := c.try(queue[0].Candidate)
		queue = queue[1:]
		if at, _ := slices.BinarySearchFunc(queue, choice, byGain); choice.Gain > 0 && at > 0 {
			queue = slices.Insert(queue, at, choice)
		} else if choice.Gain > 0 {
			c.take(choice)
			if c.outside(choice.Candidate) < 0.9 {
				c.cells.fit() // a common code takes much from the background, which changes the worth of all others
			}
		}
	}
	return len(c.choices) > before
}

// shortlist returns the open candidates that may be worth their cost, the best first. It reads
// all their rows, so it first works out what a row of each cell adds, without the outcome and with it.
func (c *chooser) shortlist(shaped bool) (queue []Choice) {
	adds, kindOf := make([][4]float32, 0, 2*len(c.cells.rows)), make([]int32, len(c.rows.CellOf))
	for _, g := range c.cells.rows {
		one := noisyOR{rows: []gate{{Count{1, 0}, g.off, g.allowed}, {Count{1, 1}, g.off, g.allowed}}}
		for outcome := range int32(2) {
			d := one.derivativesOver([]int32{outcome})
			adds = append(adds, [4]float32{float32(d.slopeFor), float32(d.curveFor), float32(d.slopeAgainst), float32(d.curveAgainst)})
		}
	}
	for row, cell := range c.rows.CellOf {
		kindOf[row] = 2*cell + c.rows.Counts[row].Outcomes
	}
	for i, candidate := range c.candidates {
		if c.closed[i] {
			continue
		}
		share, passes := c.promise(i, addUp(adds, kindOf, candidate.In))
		if c.closed[i] = shaped && share < hopeless; !passes {
			continue
		}
		if len(candidate.In) >= fewRows {
			queue = append(queue, Choice{Candidate: i, Gain: (share - 1) * candidate.Cost})
		} else if choice := c.try(i); choice.Gain > 0 {
			queue = append(queue, choice)
		}
	}
	slices.SortStableFunc(queue, byGain)
	return queue
}

func addUp(adds [][4]float32, kindOf, rows []int32) derivatives {
	var slopeFor, curveFor, slopeAgainst, curveAgainst float32
	for _, row := range rows {
		d := &adds[kindOf[row]]
		slopeFor, curveFor, slopeAgainst, curveAgainst = slopeFor+d[0], curveFor+d[1], slopeAgainst+d[2], curveAgainst+d[3]
	}
	return derivatives{float64(slopeFor), float64(curveFor), float64(slopeAgainst), float64(curveAgainst)}
}

// promise returns a candidate's score statistic as a share of its cost, and whether that is worth a fit.
func (c *chooser) promise(i int, d derivatives) (share float64, passes bool) {
	share = d.statistic() / c.outside(i) / c.candidates[i].Cost
	return share, share > sieve || share > inhibitorSieve && d.against() && len(c.candidates[i].In) < fewRows
}

// outside returns the share of the rows that a candidate lacks. A term's worth with the background
// held still is about that share of its worth with the background fitted again.
func (c *chooser) outside(i int) float64 {
	return max(0.1, 1-float64(len(c.candidates[i].In))/float64(len(c.rows.Counts)))
}

// try fits one more term while the others stay as they are. One that shows no promise gains nothing.
func (c *chooser) try(i int) Choice {
	term := c.gather(c.candidates[i].In)
	if _, passes := c.promise(i, c.part.derivativesOver(term.In)); !passes {
		return Choice{Candidate: i}
	}
	for pass := 0; pass < maxPasses && c.part.step(&term) > converged; pass++ {
		continue
	}
	return Choice{Candidate: i, Strength: term.Strength, Gain: c.part.worth(term)/c.outside(i) - c.candidates[i].Cost}
}

// usualStrength returns the strength that three in four of the commonest codes reach, taken or not, or 0 if they are too few to tell.
// Unless it is allowed for, enough rows make a cause of every code that an unrecorded severity brings on.
func (c *chooser) usualStrength() float64 {
	var codes []int
	for i, candidate := range c.candidates {
		if candidate.Code {
			codes = append(codes, i)
		}
	}
	if len(codes) < CommonCodes {
		return 0
	}
	slices.SortStableFunc(codes, func(a, b int) int { return len(c.candidates[b].In) - len(c.candidates[a].In) })
	strengths := make([]float64, CommonCodes)
	for j, i := range codes[:CommonCodes] {
		if at := slices.IndexFunc(c.choices, func(choice Choice) bool { return choice.Candidate == i }); at >= 0 {
			strengths[j] = c.choices[at].Strength
		} else {
			term := c.gather(c.candidates[i].In)
			d := c.part.derivativesOver(term.In)
			strengths[j] = d.slopeFor / (d.curveFor*c.outside(i) + margin)
		}
	}
	slices.Sort(strengths)
	return max(0, strengths[CommonCodes/4])
}

// prune brings the choices up to date, and drops the worst while it is not worth its cost.
func (c *chooser) prune() {
	for {
		worst, least := -1, 0.0
		for j := range c.choices {
			choice, term := &c.choices[j], c.cells.terms[c.fixed+j]
			i := choice.Candidate
			choice.Strength, choice.Gain = term.Strength, -c.candidates[i].Cost
			if commonplace := c.candidates[i].Code && term.Strength > 0 && term.Strength < StandOut*c.usual; !commonplace {
				choice.Gain += c.cells.worth(term) * c.outside(i)
			}
			if choice.Gain < least && !c.candidates[i].Required {
				worst, least = j, choice.Gain
			}
		}
		if worst < 0 {
			return
		}
		term, share := c.cells.terms[c.fixed+worst], 1-c.outside(c.choices[worst].Candidate)
		c.cells.shift(term.In, term.Strength, 0)
		c.cells.terms, c.choices = slices.Delete(c.cells.terms, c.fixed+worst, c.fixed+worst+1), slices.Delete(c.choices, worst, worst+1)
		if math.Abs(term.Strength)*share > 0.002 {
			c.cells.fit()
		}
	}
}

// measure gives the choices their effects. A cause acts on what is left of the risk, and an inhibitor on the risk.
func (c *chooser) measure() {
	var allRoom, allRisk float64
	for _, g := range c.cells.rows {
		allRoom, allRisk = allRoom+float64(g.Rows)*g.off*g.allowed, allRisk+float64(g.Rows)*g.risk()
	}
	for j := range c.choices {
		choice, term := &c.choices[j], c.cells.terms[c.fixed+j]
		d, left := c.cells.derivativesOver(term.In), 1-math.Abs(term.Strength)
		var room, risk float64
		for _, i := range term.In {
			g := &c.cells.rows[i]
			room, risk = room+float64(g.Rows)*g.off*g.allowed, risk+float64(g.Rows)*g.risk()
		}
		reach, curve := allRoom+room*(1/left-1), d.curveFor
		if term.Strength < 0 {
			reach, curve = allRisk+risk*(1/left-1), d.curveAgainst
		}
		reach /= float64(len(c.rows.Counts))
		choice.Effect, choice.SE = term.Strength*reach, min(0.5, reach*left/math.Sqrt(curve*c.outside(choice.Candidate)+margin))
	}
}
