package visit

import (
	"fmt"
	"slices"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/tui/evidence"
	"causalmed/tui/ui"
)

// tie is what an edge is to one of its ends.
type tie struct {
	glyph, words, negativeWords string
	style                       ui.Style
}

var (
	causedBy  = tie{"↑", "caused by", "curbed by", ui.Cause}
	leadsTo   = tie{"↓", "leads to", "curbs", ui.Effect}
	eitherWay = tie{"?", "joined to", "avoids", ui.Accent}
)

// tieOf returns the other end of one of a code's edges, and what it is to the code.
func tieOf(edge explain.Edge, code data.Code) (data.Code, tie) {
	other, t := edge.To, leadsTo
	if edge.To == code {
		other, t = edge.From, causedBy
	}
	if !edge.Directed {
		t = eitherWay
	}
	return other, t
}

// detail puts the selected node's edges into words, those to hidden nodes too.
func (g *graph) detail(width int) ui.Detail {
	e := g.Case.E
	node := e.Node(g.Case.Code)
	if node == nil {
		return ui.Detail{}
	}
	var body ui.Block
	crosses := func(edge explain.Edge) bool {
		return edge.From.Kind != edge.To.Kind && (edge.From == node.ID || edge.To == node.ID)
	}
	if node.Role == causal.Independent && slices.ContainsFunc(e.Edges, crosses) {
		body = ui.Muted.Textf("Independent: only an edge to another %s counts for its role.", node.ID.Kind).Wrap(width)
	}
	changes := e.Changes()
	for _, t := range []tie{causedBy, eitherWay, leadsTo} {
		for _, edge := range g.edges() {
			if other, is := tieOf(edge, node.ID); is == t && (edge.From == node.ID || edge.To == node.ID) {
				line := ui.Facts(
					otherEnd(e.Node(other).Term, node.ID),
					g.remarks(edge),
					ui.If(slices.Contains(changes.NewEdges, edge), ui.Good.Text("new")),
				)
				words := t.words
				if edge.Negative {
					words = t.negativeWords
				}
				body = append(body, ui.Hang((t.style|ui.Bold).Text(t.glyph)+ui.Muted.Textf(" %-9s ", words), line, width)...)
			}
		}
	}
	if len(body) == 0 {
		body = ui.Text(whyAlone(*node, e.Source.MinTogether)).Wrap(width)
	}
	for _, edge := range changes.LostEdges {
		arrow := "─"
		if edge.Directed {
			arrow = "→"
		}
		lost := ui.Textf("%s %s %s", e.Before.Node(edge.From).Label(), arrow, e.Before.Node(edge.To).Label())
		body = append(body, ui.Hang(ui.Bad.Text("− edge lost "), lost, width)...)
	}
	if treats := g.Case.Drugs(func(d explain.Drug) bool { return d.Recommended && slices.Contains(d.For, node.Term) }); len(treats) > 0 {
		body = append(body, ui.Hang(ui.Good.Text("→")+ui.Muted.Text(" its drugs "), evidence.Names(treats, ""), width)...)
	}
	if despite := g.Case.Drugs(func(d explain.Drug) bool { return d.Recommended && slices.Contains(d.Against, node.Term) }); len(despite) > 0 {
		names := evidence.Names(despite, "") + ui.Muted.Text(" (recommended even so)")
		body = append(body, ui.Hang(ui.Effect.Text("⊖")+ui.Muted.Text(" against   "), names, width)...)
	}
	return ui.Detail{Title: evidence.Title(node.Term), Facts: ui.Text(evidence.TrainingVisits(node.Visits)), Body: body, Opens: true}
}

func otherEnd(other query.Term, from data.Code) ui.Line {
	return ui.Text(other.Label()) + ui.If(other.ID.Kind != from.Kind, ui.Muted.Textf(" (%s)", other.ID.Kind))
}

func (g *graph) remarks(edge explain.Edge) ui.Line {
	var stability ui.Line
	switch {
	case !g.Case.Stability || edge.Verdict == explain.Missed:
	case !g.Case.E.HasStability:
		stability = ui.Muted.Text("resampling…")
	default:
		stability = ui.Bold.Text("found "+evidence.Percent(edge.Present)) +
			ui.If(edge.Directed, ui.Text(", this way "+evidence.Percent(edge.SameDirection)))
	}
	return ui.Facts(ui.If(g.Truth, evidence.Verdict(edge.Verdict)), stability,
		ui.If(!edge.Directed, ui.Muted.Text("direction unknown")), ui.If(edge.Negative, "⊖ negative"))
}

func whyAlone(node explain.Node, minTogether int) string {
	switch {
	case node.Unseen:
		return "No training visit has this code, so the model ignores it."
	case node.TooRare:
		return fmt.Sprintf("Too rare to judge: an edge needs the evidence of %d training patients. The model still reads the code.", minTogether)
	}
	return "No edge: the training visits tie it to no other code of this visit."
}
