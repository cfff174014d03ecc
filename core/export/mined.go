package export

import (
	"context"
	"io"
	"strconv"
	"strings"

	"causalmed/core/query"
	"causalmed/data"
)

// Effects writes a row for each estimated pair. adjusted_for lists "kind:code"
// items between semicolons, after "stratum" if the cohort has strata.
func Effects(ctx context.Context, w io.Writer, r *query.Run) error {
	if err := r.CheckMined(); err != nil {
		return err
	}
	s := newSheet(w, r.Manifest.Cohort, "kind", "code", "drug", "effect", "se", "linked", "crude", "cooccurrence",
		"visits", "together", "adjusted_for", "name", "drug_name")
	for _, e := range r.Effects.Estimates {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var adjusted []string
		if r.Effects.Stratified {
			adjusted = append(adjusted, "stratum")
		}
		for _, parent := range r.Effects.AdjustedFor(e.Cause, e.Drug) {
			adjusted = append(adjusted, parent.Kind.String()+":"+r.Cohort.Text(parent))
		}
		drug := data.Code{Kind: data.Medication, Index: e.Drug}
		_ = s.Row(e.Cause.Kind.String(), r.Cohort.Text(e.Cause), r.Cohort.Text(drug),
			number(e.Effect), number(e.SE), strconv.FormatBool(e.Linked), number(e.Crude), number(e.Cooccurrence()),
			strconv.Itoa(int(e.Visits)), strconv.Itoa(int(e.Together)), strings.Join(adjusted, ";"),
			r.Cohort.Name(e.Cause), r.Cohort.Name(drug))
	}
	return s.Close()
}

// Graphs writes a row for each edge among a visit's diagnoses and procedures.
func Graphs(ctx context.Context, w io.Writer, r *query.Run, splits []data.Split) error {
	if err := r.CheckMined(); err != nil {
		return err
	}
	s := newSheet(w, r.Manifest.Cohort, "patient", "visit", "source_kind", "source", "target_kind", "target", "directed", "negative")
	for _, position := range r.Patients(splits...) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		patient := &r.Cohort.Patients[position]
		for t, graph := range r.Graphs[position] {
			for _, edge := range graph {
				if edge.To.Kind == data.Medication {
					continue
				}
				_ = s.Row(patient.ID, patient.Visits[t].ID,
					edge.From.Kind.String(), r.Cohort.Text(edge.From), edge.To.Kind.String(), r.Cohort.Text(edge.To),
					strconv.FormatBool(edge.Directed), strconv.FormatBool(edge.Negative))
			}
		}
	}
	return s.Close()
}
