package train

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"causalmed/data"
	"causalmed/train/metrics"
)

// scoreChunk is how many patients are scored at once: enough for large matrix
// products, few enough to stay in the cache.
const scoreChunk = 16

// PredictAll answers for each visit of the histories, in order.
func PredictAll(ctx context.Context, model Model, histories []History, threads int) ([]Prediction, error) {
	predictions := make([]Prediction, CountVisits(histories))
	var group errgroup.Group
	group.SetLimit(max(threads, 1))
	rest := predictions
	for chunk := range slices.Chunk(histories, scoreChunk) {
		rows := rest[:CountVisits(chunk)]
		rest = rest[len(rows):]
		group.Go(func() error {
			if ctx.Err() == nil {
				copy(rows, model.Predict(chunk))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return predictions, nil
}

// Evaluate compares the policy's sets with the real prescriptions, patient by
// patient. It leaves out those who have no labelled visit. The table may be nil.
func Evaluate(histories []History, predictions []Prediction, policy Policy, ddi *data.DDITable) []metrics.Patient {
	patients := make([]metrics.Patient, 0, len(histories))
	for _, history := range histories {
		var patient metrics.Patient
		for t, visit := range Labelled(history) {
			patient.Add(predictions[t].Scores, policy.Choose(predictions[t], ddi), visit.Prescribed, ddi)
		}
		if predictions = predictions[len(history):]; patient.Visits > 0 {
			patients = append(patients, patient)
		}
	}
	return patients
}

// Calibrate compares the scores with how often the drugs were prescribed.
func Calibrate(histories []History, predictions []Prediction) metrics.Calibration {
	var scores [][]float32
	var prescribed [][]int32
	for i, visit := range Labelled(histories...) {
		scores, prescribed = append(scores, predictions[i].Scores), append(prescribed, visit.Prescribed)
	}
	return metrics.Calibrate(scores, prescribed)
}
