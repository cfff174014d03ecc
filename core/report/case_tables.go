package report

import (
	"strings"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
)

// caseTables is the case as a paper would print it: the record, and the drugs with their reasons.
func caseTables(e *explain.Explanation) *render.Document {
	d := render.NewDocument(title(e), e.Source.Synthetic)
	record := render.NewTable("The record, in causal order", render.Prose("Diagnosis or procedure"), render.Prose("Caused by"), render.Prose("Role"), render.Digits("DSA weight"))
	for _, node := range e.Causes() {
		causes := explain.Keep(e.Ties(node.ID), func(tie explain.Tie) bool {
			return tie.Side == explain.CausedBy && !tie.Negative && tie.Verdict != explain.Missed
		})
		record.Add(node.Label(), render.Names(explain.Each(causes, func(tie explain.Tie) query.Term { return tie.Other })),
			render.RoleIn(e, node), when(e.RoleWeights != nil && !node.Unseen, render.Hundredths(node.Weight)))
	}
	drugs := render.NewTable("The drugs that are recommended or prescribed", render.Prose("Drug"), render.Digits("Score"), render.Word("Outcome"), render.Prose("Why"))
	for _, drug := range e.InPlay() {
		drugs.Add(render.Brief(drug.Label()), when(!e.Unscored, render.Hundredths(drug.Score)), outcome(drug), why(drug))
	}
	drugs.Notes = []string{verdictOnDrugs(e), whyKey(e)}
	s := d.Section("")
	s.Add(render.Note(provenance(e)+"."), render.Alert(whatIf(e)), render.Alert(render.Despite(e)), render.Note(render.Crowded(e)), record, drugs)
	s.Say(interactionNotes(e)...)
	s.Add(render.List(stabilityNotes(e)), render.Note(render.Caveats(e.Source.Caveats)))
	return d
}

func outcome(drug explain.Drug) string {
	return render.Join(", ", drug.Outcome().String(), setAside[drug.Standing])
}

func why(drug explain.Drug) string {
	return strings.Join(explain.Each(render.Why(drug), render.Clause.String), " · ")
}

func whyKey(e *explain.Explanation) string {
	if e.Source.Given {
		return "These are another program's scores, so what it relies on is not known. The links are those of the training visits."
	}
	return render.WhyKey
}
