package query

import (
	"context"
	"errors"
	"math"
	"sync"

	"causalmed/core/settings"
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/metrics"
)

// ErrNoDDI reports a question about interactions in a cohort that has no table of them.
var ErrNoDDI = errors.New("this run has no DDI table, so there is no budget to hold: give the cohort a ddi.csv whose drugs match its events, and train again")

// budgets remembers the validation predictions of one model and the prices fitted to them.
type budgets struct {
	mu         sync.Mutex
	validation []train.Prediction
	fitted     map[float64]train.Policy
}

// Policy is how a ready run turns scores into a set when there is no budget.
func (r *Run) Policy() train.Policy { return train.Policy{Threshold: r.Manifest.Best.Threshold} }

// PolicyFor returns the policy that holds a DDI budget on the validation
// patients, or Policy if the budget is nil.
func (r *Run) PolicyFor(budget *float64) (train.Policy, error) {
	if r.trained != nil {
		return r.trained.PolicyFor(budget)
	}
	if err := r.CheckReady(); err != nil {
		return train.Policy{}, err
	}
	if budget == nil {
		return r.Policy(), nil
	}
	if r.Cohort.DDI == nil {
		return train.Policy{}, ErrNoDDI
	}
	b := r.budgets
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.validation == nil {
		histories := r.Histories(r.Patients(data.Validation))
		predictions, err := train.PredictAll(context.Background(), r.Model, histories, settings.Threads(0))
		if err != nil {
			return train.Policy{}, err
		}
		for i := range train.Labelled(histories...) {
			b.validation = append(b.validation, predictions[i])
		}
	}
	policy, found := b.fitted[*budget]
	if !found {
		policy = r.Policy().WithBudget(*budget, b.validation, r.Cohort.DDI)
		b.fitted[*budget] = policy
	}
	return policy, nil
}

// TradeOff is what each DDI budget costs in accuracy.
type TradeOff struct {
	// Points rise from a budget of 0 to the last that changes anything.
	Points     []TradeOffPoint `json:"points"`
	Unbudgeted TradeOffPoint   `json:"unbudgeted"`
	// TrueDDIRate is that of the real prescriptions, whose Jaccard is 1.
	TrueDDIRate float64 `json:"true_ddi_rate"`
}

// TradeOffPoint is the outcome of one budget.
type TradeOffPoint struct {
	Budget      float64 `json:"budget"`
	DDIRate     float64 `json:"ddi_rate"`
	Jaccard     float64 `json:"jaccard"`
	AvgMeds     float64 `json:"avg_meds"`
	DDICoverage float64 `json:"ddi_coverage"`
}

// TradeOff fits a range of budgets on the validation patients and measures each on a split.
func (r *Run) TradeOff(ctx context.Context, splits ...data.Split) (TradeOff, error) {
	if _, err := r.PolicyFor(new(0.0)); err != nil {
		return TradeOff{}, err
	}
	histories := r.Histories(r.Patients(splits...))
	predictions, err := train.PredictAll(ctx, r.Model, histories, settings.Threads(0))
	if err != nil {
		return TradeOff{}, err
	}
	var curve TradeOff
	measure := func(budget float64, policy train.Policy) TradeOffPoint {
		summary := metrics.Summarize(train.Evaluate(histories, predictions, policy, r.Cohort.DDI))
		curve.TrueDDIRate = summary.TrueDDIRate
		return TradeOffPoint{budget, summary.DDIRate, summary.Jaccard, summary.AvgMeds, summary.DDICoverage}
	}
	curve.Unbudgeted = measure(1, r.Policy())
	// Budgets are whole hundredths, spaced so that there are at most about twenty.
	stride := max(1, int(math.Ceil(r.Manifest.Best.Validation.DDIRate*5)))
	for hundredths := 0; hundredths < 100 && ctx.Err() == nil; hundredths += stride {
		budget := float64(hundredths) / 100
		policy, err := r.PolicyFor(&budget)
		if err != nil || policy.Price == 0 {
			return curve, err
		}
		curve.Points = append(curve.Points, measure(budget, policy))
	}
	return curve, ctx.Err()
}
