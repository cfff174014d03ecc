package query

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"causalmed/core/settings"
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/metrics"
)

// ErrNoDDI reports a question about interactions in a cohort that has no table of them.
var ErrNoDDI = errors.New("this run has no DDI table, so there is no budget to hold: give the cohort a ddi.csv whose drugs match its events, and train again")

// budgets remembers one model's answers for validation patients, and the policies fitted to them.
type budgets struct {
	validation func() ([]train.History, []train.Prediction)
	tuned      func() train.Policy

	mu     sync.Mutex
	priced map[budgeted]func() train.Policy
}

type budgeted struct {
	policy train.Policy
	budget float64
}

func (r *Run) newBudgets() *budgets {
	b := &budgets{priced: map[budgeted]func() train.Policy{}}
	b.validation = sync.OnceValues(func() ([]train.History, []train.Prediction) {
		histories := r.Histories(r.Patients(data.Validation))
		predictions, _ := train.PredictAll(context.Background(), r.Model, histories, settings.Threads(0)) // only a cancellation fails it
		return histories, predictions
	})
	b.tuned = sync.OnceValue(func() train.Policy {
		if r.defaultDecision() == train.Tuned {
			return r.Manifest.Best.Policy()
		}
		histories, predictions := b.validation()
		return train.Tune(r.fixedPolicy(), histories, predictions)
	})
	return b
}

func (r *Run) fixedPolicy() train.Policy {
	return train.Policy{Threshold: r.Manifest.Settings.Threshold}
}

func (r *Run) defaultDecision() train.Decision {
	if r.Traits().Tuned {
		return train.Tuned
	}
	return train.Fixed
}

// WithDecision returns a snapshot whose every policy follows the decision. "" is the model's default.
func (r *Run) WithDecision(decision train.Decision) *Run {
	next := *r
	next.decision = decision
	return &next
}

// Decision says whether the snapshot's policies are fixed or tuned.
func (r *Run) Decision() train.Decision { return cmp.Or(r.decision, r.defaultDecision()) }

// Policy is how a ready run turns scores into a set when there is no budget.
func (r *Run) Policy() train.Policy {
	if r.Decision() == train.Tuned {
		return r.budgets.tuned()
	}
	return r.fixedPolicy()
}

// PolicyFor returns the policy that holds a DDI budget on the validation
// patients, or Policy if the budget is nil.
func (r *Run) PolicyFor(budget *float64) (train.Policy, error) {
	if r.trained != nil {
		return r.trained.WithDecision(r.decision).PolicyFor(budget)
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
	return r.priced(*budget), nil
}

// priced needs a ready run with a DDI table.
func (r *Run) priced(budget float64) train.Policy {
	b, key := r.budgets, budgeted{r.Policy(), budget}
	b.mu.Lock()
	if b.priced[key] == nil {
		b.priced[key] = sync.OnceValue(func() train.Policy {
			histories, predictions := b.validation()
			var labelled []train.Prediction
			for i := range train.Labelled(histories...) {
				labelled = append(labelled, predictions[i])
			}
			return key.policy.WithBudget(budget, labelled, r.Cohort.DDI)
		})
	}
	fit := b.priced[key]
	b.mu.Unlock()
	return fit()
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
	type outcome struct {
		point              TradeOffPoint
		price, trueDDIRate float64
	}
	measure := func(budget float64) outcome {
		policy := r.priced(budget)
		s := metrics.Summarize(train.Evaluate(histories, predictions, policy, r.Cohort.DDI))
		return outcome{TradeOffPoint{budget, s.DDIRate, s.Jaccard, s.AvgMeds, s.DDICoverage}, policy.Price, s.TrueDDIRate}
	}
	// Budgets are whole hundredths, spaced so that there are at most about twenty.
	var budgets []float64
	for hundredths := 0; hundredths < 100; hundredths += max(1, int(math.Ceil(r.Manifest.Best.Validation.DDIRate*5))) {
		budgets = append(budgets, float64(hundredths)/100)
	}
	var curve TradeOff
	for found := range Parallel(ctx, slices.Values(append(budgets, 1)), measure) {
		if found.price == 0 { // the first budget that changes nothing
			curve.Unbudgeted, curve.TrueDDIRate = found.point, found.trueDDIRate
			curve.Unbudgeted.Budget = 1
			break
		}
		curve.Points = append(curve.Points, found.point)
	}
	return curve, ctx.Err()
}
