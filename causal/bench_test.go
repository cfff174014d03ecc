package causal_test

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/causal"
	"causalmed/causal/planted"
	"causalmed/data"
)

// onCohorts runs a benchmark on planted-6k, on a generated cohort of its size, and
// on that cohort made larger in each way.
func onCohorts(b *testing.B, run func(b *testing.B, cohort *data.Cohort)) {
	b.Run("planted-6k", func(b *testing.B) { run(b, referenceCohort(b, "planted-6k")) })
	base := planted.MIMICIII()
	sites, tenfold := base, base
	sites.Sites = 200
	tenfold.Patients *= 10
	wide := tenfold
	wide.Codes[data.Diagnosis], wide.Codes[data.Procedure] = 20_000, 10_000
	for _, c := range []struct {
		name  string
		shape planted.Shape
	}{{"1x", base}, {"1x-200-sites", sites}, {"10x", tenfold}, {"10x-30000-codes", wide}} {
		b.Run(c.name, func(b *testing.B) { run(b, plantedCohort(b, c.shape)) })
	}
}

func BenchmarkCounts(b *testing.B) {
	onCohorts(b, func(b *testing.B, cohort *data.Cohort) {
		for b.Loop() {
			causal.Count(cohort, causal.DefaultSettings())
		}
	})
}

func BenchmarkDiscover(b *testing.B) {
	onCohorts(b, func(b *testing.B, cohort *data.Cohort) {
		var graphs [][]causal.Graph
		var err error
		for b.Loop() {
			graphs, err = causal.Graphs(b.Context(), byVisit(causal.Count(cohort, causal.DefaultSettings())), cohort, runtime.GOMAXPROCS(0), nil)
			require.NoError(b, err)
		}
		edges := 0
		for _, graph := range slices.Concat(graphs...) {
			edges += len(graph)
		}
		b.ReportMetric(float64(edges)/float64(cohort.Visits()), "edges/visit")
	})
}

func BenchmarkEffects(b *testing.B) {
	onCohorts(b, func(b *testing.B, cohort *data.Cohort) {
		for b.Loop() {
			effects, err := causal.Count(cohort, causal.DefaultSettings()).EstimateEffects(b.Context(), runtime.GOMAXPROCS(0), nil)
			require.NoError(b, err)
			b.ReportMetric(float64(len(effects.Estimates)), "pairs")
		}
	})
}

// BenchmarkDenseVisit searches one visit whose codes are all associated. The
// largest is at the limit on a visit's codes, and spends its whole allowance.
func BenchmarkDenseVisit(b *testing.B) {
	for _, size := range []int{100, 2 * data.MaxCodesPerVisit} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			cohort := denseCohort(b, size, 2_000_000/size)
			counts, visit := causal.Count(cohort, causal.DefaultSettings()), fullVisit(cohort)
			edges := len(byVisit(counts).Graph(visit))
			for b.Loop() {
				byVisit(counts).Graph(visit)
			}
			b.ReportMetric(float64(edges), "edges")
		})
	}
}

func BenchmarkStability(b *testing.B) {
	cohort := plantedCohort(b, planted.MIMICIII())
	counts := causal.Count(cohort, causal.DefaultSettings())
	for b.Loop() {
		_, err := byVisit(counts).Stability(b.Context(), &cohort.Patients[0].Visits[0], 100, 1)
		require.NoError(b, err)
	}
}
