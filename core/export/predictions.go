package export

import (
	"context"
	"io"
	"slices"
	"strconv"

	"causalmed/core/query"
	"causalmed/data"
	"causalmed/data/safetext"
)

// Predictions writes a row for each visit and each drug that training saw. A
// prescribed drug that it never saw gets a row too, with a score of 0, so that
// every metric can be recomputed from the file.
func Predictions(ctx context.Context, w io.Writer, r *query.Run, splits []data.Split, budget *float64) error {
	policy, err := r.PolicyFor(budget)
	if err != nil {
		return err
	}
	var drugs, names []string
	for i, drug := range r.Cohort.Vocab[data.Medication].Codes {
		drugs, names = append(drugs, safetext.Cell(drug)), append(names, safetext.Cell(r.Cohort.Vocab[data.Medication].Names[i]))
	}
	s := newSheet(w, r.Manifest.Cohort, "patient", "visit", "split", "drug", "score", "recommended", "prescribed", "name")
	err = r.Predict(ctx, r.Patients(splits...), policy, func(p query.Prediction) error {
		patient := &r.Cohort.Patients[p.Patient]
		visit := &patient.Visits[p.Visit]
		patientID, visitID, prescribed := safetext.Cell(patient.ID), safetext.Cell(visit.ID), visit.Codes[data.Medication]
		write := func(drug int32, score float32) {
			s.row(patientID, visitID, patient.Split.String(), drugs[drug], strconv.FormatFloat(float64(score), 'g', -1, 32),
				strconv.FormatBool(slices.Contains(p.Recommended, drug)), strconv.FormatBool(slices.Contains(prescribed, drug)), names[drug])
		}
		for drug, score := range p.Scores {
			write(int32(drug), score)
		}
		for _, unseen := range prescribed[len(r.Cohort.Known(visit, data.Medication)):] {
			write(unseen, 0)
		}
		return s.err()
	})
	if err != nil {
		return err
	}
	return s.close()
}
