package causal_test

import (
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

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

// mine does all that a run does before it trains.
func mine(b *testing.B, cohort *data.Cohort, threads int) (causal.Search, *causal.Effects) {
	counts := causal.Count(cohort, causal.DefaultSettings())
	search, err := counts.Discover(b.Context(), threads, nil)
	require.NoError(b, err)
	_, err = causal.Graphs(b.Context(), search, cohort, threads, nil)
	require.NoError(b, err)
	effects, err := counts.EstimateEffects(b.Context(), threads, nil)
	require.NoError(b, err)
	return search, effects
}

func BenchmarkMine(b *testing.B) {
	onCohorts(b, func(b *testing.B, cohort *data.Cohort) {
		for b.Loop() {
			search, effects := mine(b, cohort, runtime.GOMAXPROCS(0))
			b.ReportMetric(float64(len(search.Network().Edges)), "edges")
			b.ReportMetric(float64(len(effects.Estimates)), "pairs")
		}
	})
}

// BenchmarkTenfold mines a generated cohort on one thread, and then one of ten times the patients. Of the larger, it also
// reports what is false: of the test visits' edges, and of the links. A link through another drug is counted apart.
// The peak is all that the process has taken from the system, so run it by itself.
func BenchmarkTenfold(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	shape := planted.MIMICIII()
	small := plantedCohort(b, shape)
	for b.Loop() {
		start := time.Now()
		mine(b, small, 1)
		once := time.Since(start).Seconds()

		tenfold := shape
		tenfold.Patients *= 10
		large := plantedCohort(b, tenfold)
		start = time.Now()
		search, effects := mine(b, large, 1)
		seconds := time.Since(start).Seconds()

		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(once, "1x-s")
		b.ReportMetric(seconds, "10x-s")
		b.ReportMetric(seconds/once, "ratio")
		b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
		b.ReportMetric(1-accuracyOf(large, data.Test, search.Graph).precision, "false-edges")
		indirect, unfounded := notDirect(large, effects.Links())
		b.ReportMetric(indirect, "indirect-links")
		b.ReportMetric(unfounded, "false-links")
	}
}

// notDirect returns the shares of the links that are true only by way of other drugs, and that are not true at all.
func notDirect(cohort *data.Cohort, links causal.Graph) (indirect, unfounded float64) {
	drugsOf := map[data.Code][]data.Code{}
	for _, edge := range cohort.Truth {
		if edge.Target.Kind == data.Medication {
			drugsOf[edge.Source] = append(drugsOf[edge.Source], edge.Target)
		}
	}
	var leads func(from, to data.Code) bool
	leads = func(from, to data.Code) bool {
		return from == to || slices.ContainsFunc(drugsOf[from], func(drug data.Code) bool { return leads(drug, to) })
	}
	for _, link := range links {
		if !leads(link.From, link.To) {
			unfounded++
		} else if !slices.Contains(drugsOf[link.From], link.To) {
			indirect++
		}
	}
	return indirect / float64(len(links)), unfounded / float64(len(links))
}

func BenchmarkCohortSearch(b *testing.B) {
	for _, name := range []string{"hepar2", "win95pts", "planted-6k", "eicu-demo", "nhanes", "namcs-2006", "uci-diabetes"} {
		b.Run(name, func(b *testing.B) {
			cohort := referenceCohort(b, name)
			for b.Loop() {
				discover(b, cohort)
			}
		})
	}
}

func BenchmarkVisitSearch(b *testing.B) {
	onCohorts(b, func(b *testing.B, cohort *data.Cohort) {
		for b.Loop() {
			_, err := causal.Graphs(b.Context(), byVisit(causal.Count(cohort, causal.DefaultSettings())), cohort, runtime.GOMAXPROCS(0), nil)
			require.NoError(b, err)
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

func BenchmarkOneVisit(b *testing.B) {
	cohort := plantedCohort(b, planted.MIMICIII())
	search, visit := discover(b, cohort), &cohort.Patients[0].Visits[0]
	for i := 0; len(search.Graph(visit)) < 8; i++ {
		visit = &cohort.Patients[i].Visits[0]
	}
	b.Run("stability", func(b *testing.B) {
		for b.Loop() {
			_, err := search.Stability(b.Context(), visit, 100, 1)
			require.NoError(b, err)
		}
	})
	b.Run("reversed-edge", func(b *testing.B) {
		edge := search.Graph(visit)[0]
		for b.Loop() {
			whatIf, err := search.With([]data.Rule{{Source: edge.To, Target: edge.From, Require: true}})
			require.NoError(b, err)
			whatIf.Graph(visit)
		}
	})
}
