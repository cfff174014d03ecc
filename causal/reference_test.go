package causal_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/causal"
	"causalmed/data"
	"causalmed/data/records"
	"causalmed/data/reference"
)

func referenceCohort(tb testing.TB, name string) *data.Cohort {
	tb.Helper()
	cohort, err := records.Load(reference.Path(tb, "data/cohorts/"+name))
	require.NoError(tb, err)
	cohort, err = cohort.Split(data.SplitRule{By: data.ByOrder})
	require.NoError(tb, err)
	return cohort
}

func trueEdges(cohort *data.Cohort) map[[2]data.Code]bool {
	truth := map[[2]data.Code]bool{}
	for _, edge := range cohort.Truth {
		truth[[2]data.Code{edge.Source, edge.Target}] = true
	}
	return truth
}

// recovery returns the average precision with which a measure ranks the true links
// of codes with 20 training visits, and the share of positive links that are true.
// A true link with no estimate counts as missed.
func recovery(cohort *data.Cohort, counts *causal.Counts, effects *causal.Effects, measure func(causal.Estimate) float64) (averagePrecision, precision float64) {
	truth := trueEdges(cohort)
	var links, hits, rank, indicated, right float64
	for ends := range truth {
		if ends[0].Kind != data.Medication && ends[1].Kind == data.Medication && counts.Visits(ends[0]) >= 20 {
			links++
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(effects.Estimates), func(a, b causal.Estimate) int { return cmp.Compare(measure(b), measure(a)) })
	for _, estimate := range ranked {
		isTrue := truth[[2]data.Code{estimate.Cause, {Kind: data.Medication, Index: estimate.Drug}}]
		if estimate.Indicates() {
			indicated++
			if isTrue {
				right++
			}
		}
		if estimate.Visits >= 20 {
			if rank++; isTrue {
				hits++
				averagePrecision += hits / rank / links
			}
		}
	}
	return averagePrecision, right / indicated
}

func adjusted(e causal.Estimate) float64 { return e.Effect }

func TestEffectsRecoverPlantedLinks(t *testing.T) {
	cohort := referenceCohort(t, "planted-6k")
	counts := causal.Count(cohort, causal.DefaultSettings())
	effects, err := counts.EstimateEffects(t.Context(), 2, nil)
	require.NoError(t, err)

	averagePrecision, precision := recovery(cohort, counts, effects, adjusted)
	crude, _ := recovery(cohort, counts, effects, func(e causal.Estimate) float64 { return e.Crude })
	cooccurrence, _ := recovery(cohort, counts, effects, causal.Estimate.Cooccurrence)
	t.Logf("%d estimates; average precision: adjusted %.3f, crude %.3f, co-occurrence %.3f; true positive links %.3f",
		len(effects.Estimates), averagePrecision, crude, cooccurrence, precision)
	assert.GreaterOrEqual(t, averagePrecision, 0.87)
	assert.GreaterOrEqual(t, precision, 0.80)
}

func TestRealRecordsGiveFiniteResults(t *testing.T) {
	for _, name := range []string{"eicu-demo", "mimic-iii-demo", "mimic-iv-demo"} {
		t.Run(name, func(t *testing.T) {
			cohort := referenceCohort(t, name)
			counts := causal.Count(cohort, causal.DefaultSettings())
			graphs, err := causal.Graphs(t.Context(), byVisit(counts), cohort, 2, nil)
			require.NoError(t, err)
			assert.NotEmpty(t, slices.Concat(slices.Concat(graphs...)...))
			effects, err := counts.EstimateEffects(t.Context(), 2, nil)
			require.NoError(t, err)
			require.NotEmpty(t, effects.Estimates)
			requireSound(t, effects)
		})
	}
}
