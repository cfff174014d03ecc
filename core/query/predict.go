package query

import (
	"context"
	"slices"

	"causalmed/core/settings"
	"causalmed/train"
)

// Prediction is the model's answer for one visit.
type Prediction struct {
	// Patient and Visit are positions in the cohort.
	Patient, Visit int
	train.Prediction
	// Recommended is the set that the policy makes of it.
	Recommended []int32
}

// predictionBatch bounds the scores held at once, in patients.
const predictionBatch = 1024

// Predict hands each visit of the given patients to use, in order.
func (r *Run) Predict(ctx context.Context, patients []int, policy train.Policy, use func(Prediction) error) error {
	for batch := range slices.Chunk(patients, predictionBatch) {
		predictions, err := train.PredictAll(ctx, r.Model, r.Histories(batch), settings.Threads(0))
		if err != nil {
			return err
		}
		for _, patient := range batch {
			for visit := range r.Cohort.Patients[patient].Visits {
				if err := use(Prediction{patient, visit, predictions[0], policy.Choose(predictions[0], r.Cohort.DDI)}); err != nil {
					return err
				}
				predictions = predictions[1:]
			}
		}
	}
	return nil
}
