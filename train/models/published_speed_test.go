package models_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/data/records"
	"causalmed/data/reference"
	"causalmed/train/models"
)

// BenchmarkPublishedEpoch times an epoch on planted-6k on one thread, validation
// included, and gives it as a multiple of the causalmed epoch that runs before it.
// The cohort has no molecules, so it is also lent those of the paper's 131 drugs.
func BenchmarkPublishedEpoch(b *testing.B) {
	cohort, err := records.Load(reference.Path(b, "data/cohorts/planted-6k"))
	require.NoError(b, err)
	plain := newExperiment(b, cohort, true).task
	lent := *plain
	lent.Molecules, lent.Substructures = models.PublishedSmiles(b, "molecules.csv"), models.PublishedSmiles(b, "substructures.csv")
	for _, c := range []struct{ model, tables string }{
		{"gamenet", ""}, {"leap", ""}, {"cognet", ""}, {"safedrug", ""}, {"molerec", ""}, {"safedrug", "+molecules"}, {"molerec", "+molecules"},
	} {
		task := plain
		if c.tables != "" {
			task = &lent
		}
		b.Run(c.model+c.tables, func(b *testing.B) {
			_, paper := start(b, named("causalmed"), task, 1)
			_, trainer := start(b, named(c.model), task, 1)
			var unit, seconds float64
			for epoch := 1; b.Loop(); epoch++ {
				unit, seconds = unit+timeEpoch(b, paper, epoch), seconds+timeEpoch(b, trainer, epoch)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(seconds/float64(b.N), "s/epoch")
			b.ReportMetric(seconds/unit, "×causalmed")
		})
	}
}
