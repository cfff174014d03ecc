package causal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"causalmed/causal/glm"
	"causalmed/causal/score"
	"causalmed/data"
)

// EstimateEffects finds each drug's parents among the diagnoses and procedures,
// and estimates the direct effect of every code that has enough evidence with
// it. progress, which may be nil, counts drugs and is never called concurrently.
func (c *Counts) EstimateEffects(ctx context.Context, threads int, progress func(done, total int)) (*Effects, error) {
	c = c.WithDrugs()
	drugs := len(c.ranks[data.Medication])
	effects := &Effects{Parents: make([][]data.Code, drugs), Stratified: len(c.stratumSizes) > 1}
	estimates := make([][]Estimate, drugs)
	err := inParallel(ctx, drugs, threads, progress, func(ctx context.Context, i int) (err error) {
		drug := data.Code{Kind: data.Medication, Index: int32(i)}
		if estimates[i], err = c.estimateDrug(ctx, c.rank(drug)); err != nil {
			return fmt.Errorf("estimating the effects on %q: %w", c.cohort.Text(drug), err)
		}
		for _, estimate := range estimates[i] {
			if estimate.Linked {
				effects.Parents[i] = append(effects.Parents[i], estimate.Cause)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	effects.Estimates = slices.Concat(estimates...)
	slices.SortFunc(effects.Estimates, func(a, b Estimate) int {
		return cmp.Or(a.Cause.Compare(b.Cause), cmp.Compare(a.Drug, b.Drug))
	})
	return effects, nil
}

// estimateDrug returns the estimates of one drug, by cause.
func (c *Counts) estimateDrug(ctx context.Context, drug int32) ([]Estimate, error) {
	causes, err := c.candidates(ctx, drug)
	if len(causes) == 0 {
		return nil, err
	}
	bic := score.NewBIC(c.rows()).Extended(len(c.ranks[data.Diagnosis]) + len(c.ranks[data.Procedure]))
	parents, err := score.Stepwise(ctx, c.scatterOf(append(causes, drug)), len(causes), bic)
	if err != nil {
		return nil, err
	}
	problem := glm.Problem{
		Stratum: c.stratum, Strata: len(c.stratumSizes), Cluster: c.patient,
		Outcome:   c.columns[drug].visits,
		Precision: 1 / (c.settings.Effects.PriorDeviation * c.settings.Effects.PriorDeviation),
	}
	for _, parent := range parents {
		problem.Columns = append(problem.Columns, c.columns[causes[parent]].visits)
	}
	model, err := glm.Fit(problem)
	if err != nil {
		return nil, err
	}
	screen := glm.NewScreen(model)

	estimates := make([]Estimate, len(causes))
	for i, cause := range causes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var difference glm.Difference
		column, linked := slices.BinarySearch(parents, i)
		if linked {
			difference = model.RiskDifference(column)
		} else if difference, err = screen.RiskDifference(c.columns[cause].visits); err != nil {
			return nil, err
		}
		estimates[i] = c.unadjusted(cause, drug)
		estimates[i].Effect, estimates[i].SE, estimates[i].Linked = difference.Value, difference.SE, linked
	}
	return estimates, nil
}

// candidates returns, in the order of their codes, the ranks of the diagnoses and
// procedures that have enough evidence with a drug.
func (c *Counts) candidates(ctx context.Context, drug int32) ([]int32, error) {
	if !c.eligible(drug) {
		return nil, nil
	}
	var causes []int32
	for _, ranks := range c.ranks[:data.Medication] {
		for _, cause := range ranks {
			if err := ctx.Err(); err != nil { // the first drug has every pair counted
				return nil, err
			}
			if c.eligible(cause) && c.pair(cause, drug).evidence {
				causes = append(causes, cause)
			}
		}
	}
	return causes, nil
}

// unadjusted fills in a pair's counts and crude risk difference. That is 0 for a
// cause that every visit has.
func (c *Counts) unadjusted(cause, drug int32) Estimate {
	e := Estimate{
		Cause: c.columns[cause].code, Drug: c.columns[drug].code.Index,
		Visits: int32(len(c.columns[cause].visits)), Together: c.pair(cause, drug).together,
	}
	if without := len(c.patient) - int(e.Visits); without > 0 {
		e.Crude = e.Cooccurrence() - float64(len(c.columns[drug].visits)-int(e.Together))/float64(without)
	}
	return e
}

// lazyScatter is the scatter matrix of thousands of codes. It computes only the
// rows that a search asks for.
type lazyScatter struct {
	counts   *Counts
	ranks    []int32
	diagonal []float64
	rows     [][]float64
}

func (c *Counts) scatterOf(ranks []int32) *lazyScatter {
	s := &lazyScatter{counts: c, ranks: ranks, rows: make([][]float64, len(ranks))}
	for _, rank := range ranks {
		s.diagonal = append(s.diagonal, c.columns[rank].squares)
	}
	return s
}

func (s *lazyScatter) Diagonal() []float64 { return s.diagonal }

func (s *lazyScatter) Row(variable int) []float64 {
	if s.rows[variable] == nil {
		s.rows[variable] = make([]float64, len(s.ranks))
		for i, rank := range s.ranks {
			s.rows[variable][i] = s.counts.pair(s.ranks[variable], rank).product
		}
	}
	return s.rows[variable]
}
