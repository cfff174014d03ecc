// Package family is the local score of the cohort search: how well some 0/1 parents
// explain a 0/1 variable. It is the log likelihood of the best of three forms,
//
//	noisy-OR   -ln(1 - p) = background + sum of the parents' slopes
//	logistic   logit(p)   = background + sum of the parents' slopes
//	table      a free p for each pattern of the parents
//
// where the table pays for each parameter beyond those of the other two. A table
// alone can describe anything, but its price doubles with each parent, so it misses
// the weak causes of a code that has many. What a parent itself costs is the
// caller's business.
package family

import (
	"math"
	"math/bits"
	"slices"
)

var (
	CellPrice  = 0.5
	CellLog    = 0.5
	LogitPrice = 0.0
	OrPrice    = 0.0
	AndPrice   = 1e9
	Fits       int
)

// MaxLevels bounds the levels of background risk.
const MaxLevels = 8

// Cell is the rows that share a level of background risk and a pattern of parents.
type Cell struct {
	// Parents has a bit for each parent that is present.
	Parents uint64
	Level   uint8
	Count
}

// Scorer scores tables. It is not safe for concurrent use.
type Scorer struct {
	penalty float64
	xLogX   []float64 // by count

	// Scratch.
	sizes    []int32
	start    []Term
	counts   []Count
	in       [][]int32
	noisyOR  NoisyOR
	logistic logistic
}

// NewScorer returns a scorer for up to so many rows. penalty multiplies its prices.
func NewScorer(rows int, penalty float64) *Scorer {
	s := &Scorer{penalty: penalty, xLogX: make([]float64, rows+1)}
	for x := 2; x <= rows; x++ {
		s.xLogX[x] = float64(x) * math.Log(float64(x))
	}
	return s
}

// Likelihood returns the log likelihood of some rows at their own rate.
func (s *Scorer) Likelihood(rows, outcomes int32) float64 {
	return s.xLogX[outcomes] + s.xLogX[rows-outcomes] - s.xLogX[rows]
}

// Score scores the cells, none of them empty, into which some parents cut the rows.
func (s *Scorer) Score(cells []Cell, parents uint64, levels int) float64 {
	saturated := 0.0
	s.sizes = s.sizes[:0]
	for _, cell := range cells {
		saturated += s.Likelihood(cell.Rows, cell.Outcomes)
		s.sizes = append(s.sizes, cell.Rows)
	}
	further := len(cells) - levels - bits.OnesCount64(parents)
	if further <= 0 {
		return saturated
	}
	// The largest cells stand for the parameters that every form has.
	best := math.Inf(-1)
	if further < 200 {
		slices.Sort(s.sizes)
		best = saturated
		for _, rows := range s.sizes[:further] {
			best -= s.penalty * (CellPrice + CellLog*s.xLogX[rows]/float64(rows))
		}
	}
	s.setTerms(cells, parents, levels)
	s.start = append(s.start[:0], s.noisyOR.Terms...)
	s.noisyOR.Fit()
	best = max(best, s.noisyOR.Likelihood()-OrPrice)
	if best < saturated-LogitPrice {
		best = max(best, s.logistic.likelihood(s.counts, s.start, best+LogitPrice)-LogitPrice)
	}
	return best
}

// setTerms gives the noisy-OR a term for each parent, and a background for each level
// that starts at the rate of its cell without parents.
func (s *Scorer) setTerms(cells []Cell, parents uint64, levels int) {
	size := bits.OnesCount64(parents)
	s.counts, s.in = s.counts[:0], slices.Grow(s.in[:0], size+levels)[:size+levels]
	for j := range s.in {
		s.in[j] = s.in[j][:0]
	}
	var bare [MaxLevels]Count
	for i, cell := range cells {
		s.counts = append(s.counts, cell.Count)
		s.in[size+int(cell.Level)] = append(s.in[size+int(cell.Level)], int32(i))
		for rest := cell.Parents; rest != 0; rest &= rest - 1 {
			j := bits.OnesCount64(parents & (rest&-rest - 1))
			s.in[j] = append(s.in[j], int32(i))
		}
		if cell.Parents == 0 {
			bare[cell.Level] = cell.Count
		}
	}
	s.noisyOR.Reset(s.counts)
	for j, in := range s.in {
		term := Term{In: in, Background: j >= size}
		if term.Background {
			term.Strength = bare[j-size].rate()
		}
		s.noisyOR.Add(term)
	}
}
