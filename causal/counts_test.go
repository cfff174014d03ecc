package causal_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/causal"
	"causalmed/data"
)

func TestCountsMatchAScanOfTheTrainingVisits(t *testing.T) {
	cohort := plantedCohort(t, smallShape())
	together := map[[2]data.Code]int{}
	for _, patient := range cohort.Patients {
		for _, visit := range patient.Visits {
			if patient.Split != data.Train {
				continue
			}
			for _, a := range codesOf(&visit) {
				for _, b := range codesOf(&visit) {
					together[[2]data.Code{a, b}]++
				}
			}
		}
	}
	counts, all := causal.Count(cohort, causal.DefaultSettings()), codesOf(fullVisit(cohort))
	for _, a := range all {
		require.Equal(t, together[[2]data.Code{a, a}], counts.Visits(a))
		require.False(t, slices.ContainsFunc(all, func(b data.Code) bool { return counts.Together(a, b) != together[[2]data.Code{a, b}] }), "%v", a)
		require.Equal(t, !slices.ContainsFunc(all, func(b data.Code) bool { return counts.EnoughEvidence(a, b) }), counts.TooRare(a))
	}
}

func TestEnoughEvidence(t *testing.T) {
	r := newRecords()
	for i := range 1000 {
		r.patient("", codes{
			"d-five": i < 5, "p-five": i < 5, "p-four": i < 4,
			"d-allergy": i >= 900, "m-withheld": i < 500,
		})
	}
	var stays []codes
	for range 40 {
		stays = append(stays, codes{"d-one-patient": true, "p-one-patient": true, "p-five": true, "m-withheld": true})
	}
	r.patient("", stays...)
	cohort := r.build(t)

	counts := causal.Count(cohort.Cohort, causal.DefaultSettings())
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"d-five", "p-five", true},
		{"d-five", "p-four", false},
		{"d-allergy", "m-withheld", true},
		{"d-allergy", "d-five", false},
		{"d-one-patient", "p-one-patient", false},
		{"d-one-patient", "m-withheld", false},
	} {
		assert.Equal(t, c.want, counts.EnoughEvidence(cohort.code(c.a), cohort.code(c.b)), "%v", c)
		assert.Equal(t, c.want, counts.EnoughEvidence(cohort.code(c.b), cohort.code(c.a)), "%v", c)
	}
	assert.True(t, counts.TooRare(cohort.code("d-one-patient")))
	assert.False(t, counts.TooRare(cohort.code("d-five")))

	off := causal.Count(cohort.Cohort, withoutEvidenceRule())
	assert.True(t, off.EnoughEvidence(cohort.code("d-allergy"), cohort.code("p-four")))
}

func TestCodesOfDifferentErasHaveNoEvidence(t *testing.T) {
	r := newRecords()
	for range 200 {
		r.patient("ICD9", codes{"d-old": r.chance(0.5)})
		r.patient("ICD10", codes{"d-new": r.chance(0.5)})
	}
	cohort := r.build(t)
	assert.False(t, causal.Count(cohort.Cohort, causal.DefaultSettings()).EnoughEvidence(cohort.code("d-old"), cohort.code("d-new")))
}
