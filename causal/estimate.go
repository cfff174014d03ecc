package causal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"causalmed/causal/glm"
	"causalmed/data"
)

// EstimateEffects finds each drug's parents among the diagnoses and procedures,
// and estimates the direct effect of every code that has enough evidence with
// it. progress, which may be nil, counts drugs and is never called concurrently.
func (c *Counts) EstimateEffects(ctx context.Context, threads int, progress func(done, total int)) (*Effects, error) {
	c = c.WithDrugs()
	drugs := len(c.ranks[data.Medication])
	effects := &Effects{Parents: make([][]data.Code, drugs), Stratified: len(c.stratumSizes) > 1}
	estimates, covariates := make([][]Estimate, drugs), make([][]CovariateEdge, drugs)
	err := inParallel(ctx, drugs, threads, progress, func(ctx context.Context, i int) error {
		drug := data.Code{Kind: data.Medication, Index: int32(i)}
		if c.rank(drug) == absent {
			return nil
		}
		chosen, err := c.chosenCauses(ctx, c.rank(drug))
		if err == nil {
			covariates[i] = c.covariateEdges(drug, chosen.terms)
			estimates[i], err = c.estimateDrug(ctx, c.rank(drug), chosen)
		}
		if err != nil {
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
	effects.Estimates, effects.Covariates = slices.Concat(estimates...), slices.Concat(covariates...)
	slices.SortFunc(effects.Estimates, func(a, b Estimate) int {
		return cmp.Or(a.Cause.Compare(b.Cause), cmp.Compare(a.Drug, b.Drug))
	})
	return effects, nil
}

func (c *Counts) chosenCauses(ctx context.Context, drug int32) (*causes, error) {
	if c.settings.Effects.Links == "linear" {
		return c.linearCauses(ctx, drug)
	}
	return c.causesOf(drug), nil
}

// estimateDrug returns the estimates of one drug, by cause.
func (c *Counts) estimateDrug(ctx context.Context, drug int32, chosen *causes) ([]Estimate, error) {
	causes := c.judgedWith(drug)
	if len(causes) == 0 {
		return nil, nil
	}
	problem := glm.Problem{
		Stratum: c.stratum, Strata: len(c.stratumSizes), Cluster: c.patient,
		Outcome:   c.columns[drug].visits,
		Precision: 1 / (c.settings.Effects.PriorDeviation * c.settings.Effects.PriorDeviation),
	}
	for _, link := range chosen.links {
		problem.Columns = append(problem.Columns, c.columns[link.rank].visits)
	}
	for _, term := range chosen.terms {
		problem.Columns = append(problem.Columns, term.visits)
	}
	model, err := glm.Fit(problem)
	if err != nil {
		return nil, err
	}
	screen := glm.NewScreen(model)

	estimates, column := make([]Estimate, len(causes)), 0
	for i, cause := range causes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e := c.unadjusted(cause, drug)
		var difference glm.Difference
		if column < len(chosen.links) && chosen.links[column].rank == cause {
			e.Linked, e.Required, e.Gain = true, chosen.links[column].required, chosen.links[column].gain
			difference, column = model.RiskDifference(column), column+1
		} else if difference, err = screen.RiskDifference(c.columns[cause].visits); err != nil {
			return nil, err
		}
		if e.Effect, e.SE = difference.Value, difference.SE; c.settings.Effects.Links != "linear" {
			e.SE = math.Sqrt(e.SE*e.SE + c.unseenVariance(cause, e))
		}
		estimates[i] = e
	}
	return estimates, nil
}

// unseenVariance is what the sandwich misses when a drug follows nearly all or none of a code's visits, where
// residuals are small by luck. It is what two more patients with the drug and two without
// would add to the variance of the code's rate (Agresti and Coull 1998).
func (c *Counts) unseenVariance(cause int32, e Estimate) float64 {
	patients, rate := float64(c.columns[cause].patients), e.Cooccurrence()
	cautious := (rate*patients + 2) / (patients + 4)
	return max(0, cautious*(1-cautious)-rate*(1-rate)) / (patients + 4)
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
