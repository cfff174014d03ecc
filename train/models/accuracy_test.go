package models_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data/records"
	"causalmed/data/reference"
	"causalmed/train"
	"causalmed/train/metrics"
)

func TestAccuracyOnRealRecords(t *testing.T) {
	cohort, err := records.Load(reference.Path(t, "data/cohorts/eicu-demo"))
	require.NoError(t, err)
	eicu := newExperiment(t, cohort, true)
	meanJaccard := func(name string) (mean float64) {
		const seeds = 3
		for seed := uint64(1); seed <= seeds; seed++ {
			settings := named(name)
			settings.Seed = seed
			model, trainer := start(t, settings, eicu.task, 2)
			var validation, test float64
			for epoch := 1; epoch <= 20; epoch++ { // the best epoch comes sooner
				result, err := trainer.RunEpoch(t.Context(), epoch, nil)
				require.NoError(t, err)
				if result.Validation.Jaccard > validation {
					patients := train.Evaluate(eicu.test, model.Predict(eicu.test), result.Policy(), nil)
					validation, test = result.Validation.Jaccard, metrics.Summarize(patients).Jaccard
				}
			}
			mean += test / seeds
		}
		return mean
	}
	paper := meanJaccard("causalmed")
	assert.Greater(t, paper, 0.37)
	assert.Greater(t, meanJaccard("causalmed-plus"), paper)
}
