package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
)

// Effects writes a row for each estimated pair. adjusted_for lists "kind:code"
// items between semicolons, after "stratum" and the covariates, where they apply.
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
		// A link that the user required is estimated from however few patients.
		if e.Required && !r.Counts().EnoughEvidence(e.Cause, data.Code{Kind: data.Medication, Index: e.Drug}) {
			continue
		}
		var adjusted []string
		if r.Effects.Stratified {
			adjusted = append(adjusted, "stratum")
		}
		for _, covariate := range r.Effects.CovariatesOf(e.Drug) {
			adjusted = append(adjusted, covariate.From.String())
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
		for t, graph := range r.Graphs(position) {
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

// Edges writes the cohort's graph: the edges from age and sex, those among codes, and the links to drugs.
func Edges(w io.Writer, r *query.Run) error {
	if err := r.CheckMined(); err != nil {
		return err
	}
	network := r.Search().Network()
	if network == nil {
		return fmt.Errorf("%s searched each visit by itself (discovery.search: visit), so it has no graph of the cohort: use `causalmed export graphs`", r.Dir)
	}
	s := newSheet(w, r.Manifest.Cohort, "source_kind", "source", "target_kind", "target", "directed", "negative", "gain",
		"settled_by", "required", "source_name", "target_name")
	for _, edge := range slices.Concat(network.Covariates, r.Effects.Covariates) {
		if edge.From != causal.TakenBefore {
			_ = s.Row(data.Context.String(), edge.From.String(), edge.To.Kind.String(), r.Cohort.Text(edge.To), "true", strconv.FormatBool(edge.Negative),
				number(edge.Gain), causal.ByTiers.String(), "false", "", r.Cohort.Name(edge.To))
		}
	}
	for _, edge := range slices.Concat(network.Edges, r.Effects.Links()) {
		_ = s.Row(edge.From.Kind.String(), r.Cohort.Text(edge.From), edge.To.Kind.String(), r.Cohort.Text(edge.To),
			strconv.FormatBool(edge.Directed), strconv.FormatBool(edge.Negative), number(edge.Gain),
			render.When(edge.Directed, edge.Basis.String()), strconv.FormatBool(edge.Required), r.Cohort.Name(edge.From), r.Cohort.Name(edge.To))
	}
	return s.Close()
}

// Split writes each patient's split, in the form of a cohort's split.csv.
func Split(w io.Writer, r *query.Run) error {
	s := newSheet(w, r.Manifest.Cohort, "patient", "split")
	for _, patient := range r.Cohort.Patients {
		_ = s.Row(patient.ID, patient.Split.String())
	}
	return s.Close()
}
