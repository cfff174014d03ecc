package visit

import (
	"math"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/record"
	"causalmed/tui/ui"
)

// detail says why the selected drug was recommended, or why not.
func (d drugs) detail(width int) ui.Detail {
	e := d.Case.E
	term, _ := d.selected()
	drug := *e.Drug(term.ID)
	title, facts := evidence.Title(term), ui.Text(standing(drug))
	if drug.Unseen {
		return ui.Detail{
			Title: title, Facts: facts,
			Body: ui.Text("No training visit has this drug, so the model cannot recommend it. It counts as missed.").Wrap(width),
		}
	}
	label := func(text string) ui.Line { return ui.Muted.Text(text).Fit(8) }
	given := ui.Textf("in %s of training visits", evidence.Percent(drug.BaseRate))
	body := ui.Hang(label("Records"), ui.Facts(given, d.indications(drug)), width)
	if len(drug.Against) > 0 {
		against := (ui.Effect | ui.Bold).Text("against: ") + d.links(drug, drug.Against, ui.Effect)
		body = append(body, ui.Hang(label(""), against, width)...)
	}
	if line := interactions(e, drug); line != "" {
		body = append(body, ui.Hang(label("DDI"), line, width)...)
	}
	lead := label("Model") + "moved by "
	for i, line := range reasons(e, drug, width-lead.Width()) {
		body = append(body, ui.If(i == 0, lead).Fit(lead.Width())+line)
	}
	return ui.Detail{Title: title, Facts: facts, Body: body, Opens: true}
}

func standing(drug explain.Drug) string {
	if drug.DroppedFor != nil {
		return "dropped for the budget"
	}
	return [...]string{
		explain.Neither: "neither recommended nor prescribed", explain.Hit: "recommended and prescribed",
		explain.Miss: "prescribed, not recommended", explain.Extra: "recommended, not prescribed",
	}[drug.Outcome()]
}

// links names a drug's linked causes with their effects.
func (d drugs) links(drug explain.Drug, causes []query.Term, style ui.Style) ui.Line {
	var line ui.Line
	unit := " points"
	for _, cause := range causes {
		found := evidence.Of(d.Case.E, cause, drug.Term)
		line = ui.Commas(line, ui.Between(" ", ui.Text(cause.Label()),
			ui.If(found.Enough, style.Text(evidence.Points(found.Effect)+unit)), ui.If(d.Truth, evidence.Verdict(found.Verdict))))
		unit = ""
	}
	return line
}

func (d drugs) indications(drug explain.Drug) ui.Line {
	causes := []ui.Line{"no cause found in this visit"}
	if len(drug.For) > 0 {
		causes[0] = (ui.Good | ui.Bold).Text("for ") + d.links(drug, drug.For, ui.Good)
	}
	for _, cause := range d.Case.Terms() {
		if found := evidence.Of(d.Case.E, cause, drug.Term); d.Truth && found.Verdict == explain.Missed {
			causes = append(causes, ui.Text(cause.Label()+" ")+evidence.Verdict(found.Verdict))
		}
	}
	return ui.Commas(causes...)
}

func interactions(e *explain.Explanation, drug explain.Drug) ui.Line {
	switch {
	case !e.Source.HasDDI:
		return ""
	case !drug.Covered:
		return "not covered by the DDI table: unknown, not safe"
	case drug.DroppedFor != nil:
		return ui.Bad.Text("dropped because it interacts with " + drug.DroppedFor.Label())
	case !drug.Recommended:
		return ""
	}
	var partners []ui.Line
	var description string
	for _, pair := range e.Recommended.Interactions {
		if pair.B.ID == drug.ID {
			pair.A, pair.B = pair.B, pair.A
		}
		if pair.A.ID == drug.ID {
			partners, description = append(partners, ui.Bad.Text("× "+pair.B.Label())), pair.Description
		}
	}
	if len(partners) == 0 {
		return "the table lists no pair with the other recommended drugs"
	}
	return ui.Commas(partners...) + ui.If(len(partners) == 1 && description != "", ui.Text(": "+description))
}

// leastShift is the smallest that shows in three decimals.
const leastShift = 0.0005

// reasons draws how far each input moved the drug's score, largest first.
func reasons(e *explain.Explanation, drug explain.Drug, width int) ui.Block {
	switch {
	case !e.HasReasons:
		return ui.Block{ui.Muted.Text("… (running it without each input)")}
	case len(drug.Reasons) == 0 || math.Abs(drug.Reasons[0].Shift) < leastShift:
		return ui.Block{"no single input of this visit"}
	}
	// A floor on the scale keeps a trifle from looking like a cause.
	scale := max(math.Abs(drug.Reasons[0].Shift), 0.2)
	var block ui.Block
	for i, reason := range drug.Reasons {
		if math.Abs(reason.Shift) < leastShift {
			return append(block, ui.Muted.Textf(" 0.000 for %s", ui.Count(len(drug.Reasons)-i, "other input", "other inputs")))
		}
		bar := ui.Textf("%+.3f ", reason.Shift) + plot.SignedBar(reason.Shift/scale, 9) + " "
		kind := ui.Muted.Text(" " + record.InputKinds[reason.ID.Kind])
		block = append(block, bar+ui.Text(reason.Label()).Cut(width-bar.Width()-kind.Width())+kind)
	}
	return block
}

func pairName(pair explain.Interaction) ui.Line {
	return ui.Text(pair.A.Label()) + (ui.Bad | ui.Bold).Text(" × ") + ui.Text(pair.B.Label())
}

// pairs names the drugs that a budget dropped, and every interaction of the model's set and of the real one.
func pairs(e *explain.Explanation, width int) ui.Block {
	var block ui.Block
	if dropped := droppedNames(e); len(dropped) > 0 {
		block = ui.Block{ui.Bold.Text("Dropped to hold the budget: " + ui.Count(len(dropped), "drug", "drugs"))}
		for _, name := range dropped {
			block = append(block, ui.Hang("  ", name, width)...)
		}
		block = append(block, "")
	}
	list := func(title string, set explain.DrugSet, in func(explain.Drug) bool) {
		block = append(
			block,
			ui.Bold.Textf("%s: %s among %s", title, ui.Count(len(set.Interactions), "pair", "pairs"), ui.Count(set.Size, "drug", "drugs")),
		)
		for _, pair := range set.Interactions {
			block = append(block, ui.Hang("  ", pairName(pair), width)...)
			if pair.Description != "" {
				block = append(block, ui.Hang(ui.Gap(4), ui.Muted.Text(pair.Description), width)...)
			}
		}
		var unknown []query.Term
		for _, drug := range e.Drugs {
			if in(drug) && !drug.Covered {
				unknown = append(unknown, drug.Term)
			}
		}
		if len(unknown) > 0 {
			block = append(block, ui.Hang("  ? Not covered: ", evidence.Names(unknown, ""), width)...)
		}
		block = append(block, "")
	}
	list("Recommended", e.Recommended, func(d explain.Drug) bool { return d.Recommended })
	list("Really prescribed", e.Prescribed, func(d explain.Drug) bool { return d.Prescribed })
	return append(block, "A pair that the table lacks is unknown, not safe.")
}
