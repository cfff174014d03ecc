package models_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/train"
	"causalmed/train/traintest"
)

func TestABranchScoresAsItWouldInItsPlace(t *testing.T) {
	eachModel(t, func(t *testing.T, settings train.Settings) {
		task := enrolled(traintest.Task(traintest.Small))
		settings.Epochs = 1
		model := trained(t, settings, task)
		long := traintest.History(rand.New(rand.NewPCG(1, 1)), traintest.Small, 514)
		for _, history := range []train.History{long, task.Train[0], task.Train[1]} {
			var branches []train.Branch
			var want []train.Prediction
			// Visit 512 is the first of the second window.
			for i, at := range []int{0, 1, 1, 1, 1, 511, 512, 2} {
				at = min(at, len(history)-1)
				version := long[20+i]
				version.Off = [...]train.Parts{0, 0, train.DSA, train.RGCN, train.Past, 0, 0, 0}[i]
				branches = append(branches, train.Branch{At: at, Visit: version})
				want = append(want, train.TraceWithout(model, history[:at+1].With(at, version), at, version.Off).Prediction)
			}
			require.Equal(t, want, train.Branches(model, history, branches))
		}
	})
}
