package query

import (
	"context"
	"slices"

	"causalmed/data"
	"causalmed/train/metrics"
)

// Row is one visit in the table of visits.
type Row struct {
	Query          Question
	Patient, Visit string
	// Of counts the patient's visits.
	Of       int
	Split    data.Split
	Sizes    [data.NumKinds]int
	Featured bool
	// Recommended, and the Interactions among them, are set if Scored. Jaccard also needs Compared.
	Scored       bool
	Recommended  []int32
	Jaccard      float64
	Interactions int
}

// Compared says that the row has a Jaccard: it is scored, and a prescription was recorded.
func (r *Row) Compared() bool { return r.Scored && r.Sizes[data.Medication] > 0 }

// Record returns the row's visit.
func (r *Row) Record(cohort *data.Cohort) *data.Visit {
	return &cohort.Patients[r.Query.Patient].Visits[r.Query.Visit]
}

// Rows lists every visit: the featured one, then those of test, validation and training patients.
func Rows(r *Run) []Row {
	rows := make([]Row, 0, r.Manifest.Cohort.Visits)
	for _, patient := range heldOutFirst(r) {
		for visit := range r.Cohort.Patients[patient].Visits {
			rows = append(rows, rowOf(r.Cohort, patient, visit))
		}
	}
	return featuredFirst(rows)
}

// ScoredRows is Rows with the model's results, which takes a pass over the cohort.
func ScoredRows(ctx context.Context, r *Run) ([]Row, error) {
	if err := r.CheckReady(); err != nil {
		return nil, err
	}
	rows := make([]Row, 0, r.Manifest.Cohort.Visits)
	for answers := range r.Predict(ctx, heldOutFirst(r), r.Policy()) {
		for visit := range answers.History {
			rows = append(rows, r.RowOf(answers, visit))
		}
	}
	return featuredFirst(rows), ctx.Err()
}

// RowOf is the row of a visit that has been predicted.
func (r *Run) RowOf(answers *Answers, visit int) Row {
	row := rowOf(r.Cohort, answers.Patient, visit)
	if row.Scored = r.Scored(answers.Patient, visit); row.Scored {
		row.Recommended = answers.Recommended[visit]
		row.Jaccard = metrics.Jaccard(row.Recommended, row.Record(r.Cohort).Codes[data.Medication])
		row.Interactions = metrics.Count(row.Recommended, r.Cohort.DDI).Interacting
	}
	return row
}

// Scored is false for a visit that is missing from another program's scores.
func (r *Run) Scored(patient, visit int) bool {
	return r.Given == nil || r.Given[patient][visit] != nil
}

func heldOutFirst(r *Run) []int {
	return slices.Concat(r.Patients(data.Test), r.Patients(data.Validation), r.Patients(data.Train))
}

func rowOf(cohort *data.Cohort, patientAt, visitAt int) Row {
	patient, featured := &cohort.Patients[patientAt], cohort.About.Featured
	visit := &patient.Visits[visitAt]
	return Row{
		Query: Question{Patient: patientAt, Visit: visitAt}, Patient: patient.ID, Visit: visit.ID,
		Of: len(patient.Visits), Split: patient.Split, Sizes: SizesOf(visit),
		Featured: featured != nil && *featured == data.VisitID{Patient: patient.ID, Visit: visit.ID},
	}
}

func featuredFirst(rows []Row) []Row {
	if at := slices.IndexFunc(rows, func(row Row) bool { return row.Featured }); at > 0 {
		featured := rows[at]
		copy(rows[1:], rows[:at])
		rows[0] = featured
	}
	return rows
}
