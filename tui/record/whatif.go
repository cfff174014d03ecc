package record

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

// Edit changes the open record. A key pressed twice before the answer comes counts once.
func Edit(c *session.Case, edit query.Edit) {
	if n := len(c.Query.Edits); n == 0 || c.Query.Edits[n-1] != edit {
		c.Ask(func(q *query.Question) { q.Edits = append(q.Edits, edit) })
	}
}

// pickEdit offers to remove the codes that the visit has, and then to add the others.
func pickEdit(s *session.Session) tea.Cmd {
	r, e := s.Run, s.Case.E
	return s.Pick("What if the record were different?", "a diagnosis, procedure or previous drug", func(text string) []ui.Choice {
		var remove [data.NumKinds][]ui.Choice
		var add []ui.Choice
		for _, match := range r.Index().Codes(text) {
			edit := query.Edit{Code: match.ID, Remove: e.Node(match.ID) != nil}
			choice := ui.Choice{Note: render.InputKinds[match.ID.Kind] + " " + match.Code, Choose: func() tea.Cmd {
				Edit(&s.Case, edit)
				s.Case.Select(edit.Code)
				return nil
			}}
			switch {
			case edit.Remove:
				choice.Name = "− remove " + match.Label()
				remove[match.ID.Kind] = append(remove[match.ID.Kind], choice)
			case !match.Unseen:
				choice.Name = "+ add " + match.Label()
				add = append(add, choice)
			}
		}
		return append(slices.Concat(remove[:]...), add...)
	})
}

// changed names the edits of a what-if, and the drugs that it cost and brought.
func changed(e *explain.Explanation) (edits, lost, gained ui.Block) {
	changes := e.Changes()
	for _, term := range changes.Removed {
		edits = append(edits, ui.Bad.Text("− "+term.Label()))
	}
	for _, term := range changes.Added {
		edits = append(edits, ui.Good.Text("+ "+term.Label()))
	}
	for _, drug := range changes.Lost {
		lost = append(lost, ui.Bad.Text("− "+drug.Label()))
	}
	for _, drug := range changes.Gained {
		gained = append(gained, ui.Good.Text("+ "+drug.Label()))
	}
	return edits, lost, gained
}

// banner says what a what-if changed, and what it does not mean.
func banner(e *explain.Explanation, width int) ui.Block {
	if e.Before == nil {
		return nil
	}
	edits, lost, gained := changed(e)
	cause := (ui.Effect | ui.Reverse).Text(" WHAT-IF ") + " " + ui.If(len(edits) > 1, ui.Textf("%d changes: ", len(edits))) +
		ui.Names(edits...) + ui.If(len(edits) == 0, "no change")
	effect := ui.Text("→ drugs: the same")
	if drugs := slices.Concat(lost, gained); len(drugs) > 0 {
		effect = ui.Textf("→ drugs: %d lost, %d gained: ", len(lost), len(gained)) + ui.Names(drugs...)
	}
	block := ui.Block{cause + "  " + effect}
	if block[0].Width() > width {
		block = ui.Block{cause.CutFor(changesKey, width), effect.CutFor(changesKey, width)}
	}
	return append(block, ui.Muted.Text(render.WhatIfCaveat))
}

// allChanges is the banner with nothing cut.
func allChanges(e *explain.Explanation, width int) ui.Block {
	edits, lost, gained := changed(e)
	return slices.Concat(
		ui.Block{ui.Bold.Text("The record")}, edits,
		ui.Block{"", ui.Bold.Textf("Drugs: %d lost, %d gained", len(lost), len(gained))}, lost, gained).Wrap(width)
}
