package export

import (
	"context"
	"io"
	"strconv"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

// Reasons writes a row for each reason of each drug that was recommended or prescribed.
func Reasons(ctx context.Context, w io.Writer, r *query.Run, splits []data.Split, budget *float64) error {
	policy, err := r.PolicyFor(budget)
	if err != nil {
		return err
	}
	s := newSheet(w, r.Manifest.Cohort, "patient", "visit", "drug", "kind", "code", "weight", "group")
	err = explain.Accounts(ctx, r, r.Patients(splits...), policy, func(a explain.Account) (err error) {
		for _, weight := range a.Weights {
			err = s.Row(a.Patient.ID, a.Visit.ID, r.Cohort.Text(a.Drug), weight.Kind, weight.Code, strconv.FormatFloat(weight.Value, 'g', -1, 32), weight.Group)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.Close()
}
