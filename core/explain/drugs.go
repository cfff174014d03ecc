package explain

import (
	"cmp"
	"math"
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/metrics"
)

func (e *Explanation) addDrugs(rec record, scores []float32, policy train.Policy) {
	cohort := rec.run.Cohort
	recommended, prescribed := policy.Choose(scores, cohort.DDI), rec.visit.Codes[data.Medication]
	e.Threshold, e.Price = policy.Threshold, policy.Price
	e.Recommended, e.Prescribed = drugSetOf(cohort, recommended), drugSetOf(cohort, prescribed)
	e.Jaccard = metrics.Jaccard(recommended, prescribed)

	describe := func(index int32) Drug {
		code := drugCode(index)
		return Drug{
			Term: query.TermOf(cohort, code), Unseen: query.IsUnseen(cohort, code),
			Recommended: slices.Contains(recommended, index), Prescribed: rec.visit.Has(code), Continued: rec.previous.Has(code),
			Covered: cohort.DDI != nil && cohort.DDI.Covered[index],
		}
	}
	// Until they are sorted, the known drugs stand at their own positions.
	for index, score := range scores {
		e.Drugs = append(e.Drugs, describe(int32(index)))
		e.Drugs[index].Score = float64(score)
		e.Drugs[index].BaseRate = float64(rec.run.Counts().Visits(e.Drugs[index].ID)) / float64(rec.run.Counts().TrainingVisits())
	}
	for _, index := range prescribed[len(cohort.Known(&rec.visit, data.Medication)):] {
		e.Drugs = append(e.Drugs, describe(index))
	}
	for _, drop := range policy.Dropped(scores, cohort.DDI) {
		e.Drugs[drop.Drug].DroppedFor = new(e.Drugs[drop.Partner].Term)
	}
	for _, link := range linksOf(rec) {
		if drug, cause := &e.Drugs[link.Drug], query.TermOf(cohort, link.Cause); link.Indicates() {
			drug.For = append(drug.For, cause)
		} else {
			drug.Against = append(drug.Against, cause)
		}
	}
	slices.SortStableFunc(e.Drugs, func(a, b Drug) int { return cmp.Compare(b.Score, a.Score) })
}

// linksOf returns the links of the visit's codes, strongest first.
func linksOf(rec record) []causal.Estimate {
	var links []causal.Estimate
	for _, cause := range rec.causes() {
		for _, estimate := range rec.run.Effects.Of(cause) {
			if estimate.Linked && estimate.Effect != 0 {
				links = append(links, estimate)
			}
		}
	}
	slices.SortStableFunc(links, func(a, b causal.Estimate) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return links
}

func drugSetOf(cohort *data.Cohort, drugs []int32) DrugSet {
	set := DrugSet{Size: len(drugs), DDIRate: metrics.Count(drugs, cohort.DDI).DDIRate()}
	if cohort.DDI != nil {
		for _, pair := range cohort.DDI.Among(drugs) {
			set.Interactions = append(set.Interactions,
				Interaction{query.TermOf(cohort, drugCode(pair.A)), query.TermOf(cohort, drugCode(pair.B)), pair.Description})
		}
	}
	return set
}
