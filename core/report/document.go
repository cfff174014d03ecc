package report

import (
	"fmt"
	"slices"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
)

const textWidth = 100

var when, either = render.When, render.Either

// document has every pane, so that the text and the page say the same things. Only a page has a figure, and heat maps.
func document(e *explain.Explanation, figure *render.Drawing) *render.Document {
	d := render.NewDocument(title(e), e.Source.Synthetic)
	d.Width = textWidth
	preface := d.Section("")
	preface.Add(render.Note(provenance(e)+". "+render.Disclaimer+"."), render.Note(render.Caveats(e.Source.Caveats)),
		render.Alert(whatIf(e)), render.Alert(render.Despite(e)), render.Note(render.Crowded(e)))
	if figure != nil {
		preface.Add(render.Figure{Drawing: figure})
	}
	addGraph(d.Section("Causal graph"), e)
	addWeights(d.Section("DSA weights"), e)
	addRelations(d.Section("Relations"), e)
	addDrugs(d.Section("Drugs"), e)
	addComparison(d.Section("Compare"), e, figure != nil && !e.Crowded)
	if whatIf(e) != "" {
		addChanges(d.Section("What changed"), e)
	}
	return d
}

func title(e *explain.Explanation) string {
	id := e.Stay().ID
	who := either(e.Patient == "", "A patient", "Patient "+e.Patient)
	return fmt.Sprintf("%s, visit %d of %d", who, e.Query.Visit+1, len(e.Timeline)) + when(id != "" && id != fmt.Sprint(e.Query.Visit+1), " ("+id+")")
}

// provenance says where the numbers come from.
func provenance(e *explain.Explanation) string {
	var budget string
	if e.Query.Budget != nil {
		budget = fmt.Sprintf("DDI budget %g", *e.Query.Budget)
	}
	return render.Join(" · ", e.Source.Cohort, e.Split.String()+" patient"+when(e.Split == data.Train, ", so the model has seen the answer"),
		fmt.Sprintf("model %s, epoch %d", e.Source.Model, e.Source.Epoch)+when(!e.Source.Final, " of an unfinished run"), budget)
}

// whatIf describes what was changed and which drugs changed with it, and is empty if nothing was.
func whatIf(e *explain.Explanation) string {
	changed := strings.Join(render.WhatIfs(e), "; ")
	return when(changed != "", "What-if: "+changed+". "+render.Response(e.Changes())+" "+render.WhatIfCaveat)
}

// listing is a sentence that names some things, and is empty if there are none.
func listing[T interface{ Label() string }](lead string, things []T) string {
	return when(len(things) > 0, lead+": "+render.Names(things)+".")
}

// largest ends the caption of a table that shows only some of its rows.
func largest(shown, all int) string {
	return when(all > shown, fmt.Sprintf(": the largest %d of %d", shown, all))
}

// name is a term's label, unless that is only its code.
func name(term query.Term) string { return when(term.Label() != term.Code, term.Label()) }

func openRoles(e *explain.Explanation) string {
	return listing("Roles that rest on an edge of unknown direction, which the model takes one way",
		explain.Keep(e.Causes(), func(n explain.Node) bool { return e.RoleIsOpen(n.ID) }))
}

// standing is a node's role and weight.
func standing(e *explain.Explanation, node explain.Node) string {
	return render.RoleIn(e, node) + when(e.RoleWeights != nil && !node.Unseen, " "+render.Hundredths(node.Weight))
}

func causeEdges(e *explain.Explanation) []explain.Edge {
	return explain.Keep(e.Edges, func(edge explain.Edge) bool { return !edge.AmongDrugs() })
}

func verdictOnDrugs(e *explain.Explanation) string {
	if e.Unscored {
		return "This visit was " + render.Unscored + "."
	}
	text := fmt.Sprintf("The model recommends %s (%s). ", render.Count(e.Recommended.Size, "drug"), render.Decision(e))
	if !e.HasPrescription() {
		return text + "There is " + render.NoPrescription + " to compare with."
	}
	return text + fmt.Sprintf("The real prescription has %d: %s, %s.", e.Prescribed.Size, render.Outcomes(e), render.Jaccard(e))
}

// interactionNotes also says what could not be checked, so that a picture with no interaction in it never reads as safe.
func interactionNotes(e *explain.Explanation) []string {
	if !e.Source.HasDDI {
		return []string{render.NoDDITable}
	}
	return []string{
		"DDI rate: recommended " + render.DDIRate(e.Recommended) + when(e.HasPrescription(), ", prescribed "+render.DDIRate(e.Prescribed)) + ".",
		listing("Not in the interaction table, which does not make them safe", explain.Keep(e.InPlay(), func(d explain.Drug) bool { return !d.Covered })),
	}
}

func addChanges(s *render.Section, e *explain.Explanation) {
	changes := e.Changes()
	t := render.NewTable("", render.Word("Change"), render.Prose("Of"), render.Word("Before"), render.Word("After"))
	for _, drug := range slices.Concat(changes.Gained, changes.Lost) {
		t.Add("drug "+either(drug.Recommended, "gained", "lost"), drug.Label(),
			render.Hundredths(e.Before.Drug(drug.ID).Score), render.Hundredths(drug.Score))
	}
	for _, edge := range changes.NewEdges {
		t.Add("new edge", render.Edge(e, edge))
	}
	for _, edge := range changes.LostEdges {
		t.Add("lost edge", render.Edge(e.Before, edge))
	}
	for _, edge := range changes.Turned {
		t.Add("turned edge", render.Edge(e, edge))
	}
	for _, change := range changes.Roles {
		t.Add("role", change.Label(), change.From.String(), change.To.String())
	}
	s.Say(when(len(t.Rows) == 0, "The edges, the roles and the recommended drugs are the same as before."))
	s.Add(t)
}
