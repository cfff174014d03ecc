package metrics

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
)

// The field's protocol (Yang et al., SafeDrug, IJCAI 2021).
const (
	bootstrapRounds = 10
	bootstrapShare  = 0.8
)

// Bootstrap draws 80% of the patients with replacement, ten times, and returns
// each figure's mean and population standard deviation over the rounds.
func Bootstrap(patients []Patient, seed uint64) (mean, deviation Summary) {
	random := rand.New(rand.NewPCG(seed, 0))
	sample := make([]Patient, int(bootstrapShare*float64(len(patients))+0.5))
	var rounds [bootstrapRounds]Summary
	for round := range rounds {
		for i := range sample {
			sample[i] = patients[random.IntN(len(patients))]
		}
		rounds[round] = Summarize(sample)
	}
	for _, column := range Columns {
		var values [bootstrapRounds]float64
		for round := range rounds {
			values[round] = column.Of(rounds[round])
		}
		*column.field(&mean), *column.field(&deviation) = stat.PopMeanStdDev(values[:], nil)
	}
	return mean, deviation
}
