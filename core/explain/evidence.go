package explain

import (
	"math"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
)

const (
	// z95 makes a 95% interval of a standard error.
	z95 = 1.959964

	// An association counts as removed when the crude risk difference is at least
	// minCrude and minCrudeZ standard errors, the pair is not linked, and
	// adjustment leaves less than maxLeft of it.
	minCrude  = 0.05
	minCrudeZ = 3
	maxLeft   = 0.5
)

func (e *Explanation) addEvidence(rec record, judge judge) {
	drugs := map[data.Code]bool{}
	for _, drug := range e.Drugs {
		if drug.Recommended || drug.Prescribed || drug.DroppedFor != nil {
			drugs[drug.ID] = true
		}
	}
	for _, drug := range rec.inputs(data.Medication) {
		drugs[drug] = true
	}
	e.Evidence = map[Pair]Evidence{}
	for _, cause := range rec.causes() {
		for drug := range drugs {
			e.Evidence[Pair{cause, drug}] = judge.evidence(cause, drug)
		}
	}
}

// judge weighs pairs against a run's training visits.
type judge struct {
	*query.Run
	known  truth
	visits float64
}

func newJudge(r *query.Run, known truth) judge {
	return judge{r, known, float64(r.Counts().TrainingVisits())}
}

func (j judge) evidence(cause, drug data.Code) Evidence {
	estimate, enough := j.Effects.Find(cause, drug.Index)
	evidence := Evidence{
		Cause: query.TermOf(j.Cohort, cause), Drug: query.TermOf(j.Cohort, drug), Enough: enough,
		Visits: int(estimate.Visits), Together: int(estimate.Together), Verdict: j.known.link(cause, drug, estimate),
	}
	if !enough {
		evidence.Visits, evidence.Together = j.Counts().Visits(cause), j.Counts().Together(cause, drug)
		return evidence
	}
	evidence.Effect, evidence.SE, evidence.Linked = estimate.Effect, estimate.SE, estimate.Linked
	evidence.Low, evidence.High = max(-1, estimate.Effect-z95*estimate.SE), min(1, estimate.Effect+z95*estimate.SE)
	evidence.Crude, evidence.Cooccurrence = estimate.Crude, estimate.Cooccurrence()
	evidence.Stratified = j.Effects.Stratified
	for _, parent := range j.Effects.AdjustedFor(cause, drug.Index) {
		evidence.AdjustedFor = append(evidence.AdjustedFor, query.TermOf(j.Cohort, parent))
	}
	if evidence.Removed = j.isRemoved(estimate); evidence.Removed {
		evidence.Backdoor = j.backdoor(estimate)
	}
	return evidence
}

func (j judge) isRemoved(estimate causal.Estimate) bool {
	if estimate.Indicates() || estimate.Crude < minCrude || estimate.Effect >= maxLeft*estimate.Crude {
		return false
	}
	// The two-proportion z test, with the pooled rate.
	with := float64(estimate.Visits)
	rate := float64(j.Counts().Visits(drugCode(estimate.Drug))) / j.visits
	return estimate.Crude >= minCrudeZ*math.Sqrt(rate*(1-rate)*(1/with+1/(j.visits-with)))
}

// backdoor returns the indication that accounts for at least half of what
// adjustment removed. By the formula for omitted-variable bias, each accounts
// for its own effect times how much commoner it is with the cause than without.
func (j judge) backdoor(removed causal.Estimate) *query.Term {
	var found *query.Term
	most, with := (removed.Crude-removed.Effect)/2, float64(removed.Visits)
	for _, parent := range j.Effects.Parents[removed.Drug] {
		link, _ := j.Effects.Find(parent, removed.Drug)
		if !link.Indicates() || parent == removed.Cause {
			continue
		}
		both := float64(j.Counts().Together(removed.Cause, parent))
		if bias := link.Effect * (both/with - (float64(link.Visits)-both)/(j.visits-with)); bias >= most {
			most, found = bias, new(query.TermOf(j.Cohort, parent))
		}
	}
	return found
}
