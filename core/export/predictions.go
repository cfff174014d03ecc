package export

import (
	"context"
	"io"
	"slices"
	"strconv"

	"causalmed/core/query"
	"causalmed/data"
)

// Predictions writes a row for each visit and each drug that training saw. A
// prescribed drug that it never saw gets a row too, with a score of 0, so that
// every metric can be recomputed from the file.
func Predictions(ctx context.Context, w io.Writer, r *query.Run, splits []data.Split, budget *float64) error {
	policy, err := r.PolicyFor(budget)
	if err != nil {
		return err
	}
	drugs := r.Cohort.Vocab[data.Medication]
	s := newSheet(w, r.Manifest.Cohort, "patient", "visit", "split", "drug", "score", "recommended", "prescribed", "name")
	err = r.Predict(ctx, r.Patients(splits...), policy, func(p query.Prediction) error {
		patient := &r.Cohort.Patients[p.Patient]
		visit := &patient.Visits[p.Visit]
		prescribed := visit.Codes[data.Medication]
		write := func(drug int32, score float32) {
			err = s.Row(patient.ID, visit.ID, patient.Split.String(), drugs.Codes[drug], strconv.FormatFloat(float64(score), 'g', -1, 32),
				strconv.FormatBool(slices.Contains(p.Recommended, drug)), strconv.FormatBool(slices.Contains(prescribed, drug)), drugs.Names[drug])
		}
		for drug, score := range p.Scores {
			write(int32(drug), score)
		}
		for _, unseen := range prescribed[len(r.Cohort.Known(visit, data.Medication)):] {
			write(unseen, 0)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.Close()
}
