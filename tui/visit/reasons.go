package visit

import (
	"cmp"
	"math"

	"causalmed/core/explain"
	"causalmed/core/render"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/ui"
)

// detail says why the selected drug was recommended, or why not.
func (d drugs) detail(width int) ui.Detail {
	e := d.Case.E
	term, _ := d.selected()
	drug := *e.Drug(term.ID)
	detail := ui.Detail{Title: evidence.Title(term), Facts: ui.Text(render.Standing(e, drug)), Opens: true}
	if drug.Unseen {
		detail.Body = ui.Text(render.UnseenDrug).Wrap(width)
		return detail
	}
	const labels = 8
	add := func(label string, text ui.Block) {
		detail.Body = append(detail.Body, ui.Beside(ui.Block{ui.Muted.Text(label).Fit(labels)}, text)...)
	}
	width -= labels
	add("Why", d.why(drug, render.Why(drug)).Wrap(width))
	add("Records", ui.Facts(ui.Textf("in %s of training visits", render.BaseRate(drug)), d.links(drug)).Wrap(width))
	if e.Source.HasDDI && drug.Standing != explain.Other {
		add("DDI", interactions(e, drug).Wrap(width))
	}
	add("Model", ui.Beside(ui.Block{"moved by "}, moves(e, drug, width-len("moved by "))))
	return detail
}

// links names a drug's links with their effects, and with the truth shown those that were missed.
func (d drugs) links(drug explain.Drug) ui.Line {
	var links []ui.Line
	for _, pair := range d.Case.E.Pairs([]explain.Drug{drug}) {
		if pair.Linked || d.Truth && pair.Verdict == explain.Missed {
			effect := ui.If(pair.Linked, ui.Bold.Text(render.Points(pair.Effect))+ui.If(len(links) == 0, " points"))
			links = append(links, ui.Between(" ", ui.Text(pair.Cause.Label()), effect, ui.If(d.Truth, evidence.Verdict(pair.Verdict))))
		}
	}
	return cmp.Or(ui.Names(links...), "no link to this visit's codes")
}

func interactions(e *explain.Explanation, drug explain.Drug) ui.Line {
	pairs := e.Recommended.Of(drug.ID)
	switch {
	case !drug.Covered:
		return render.NotCovered
	case drug.DroppedFor != nil:
		return ui.Bad.Text("dropped because it interacts with " + drug.DroppedFor.Label())
	case !drug.Recommended:
		return ui.Muted.Text("not checked, as it is not recommended")
	case len(pairs) == 0:
		return "the table lists no pair with the other recommended drugs"
	}
	partners := explain.Each(pairs, func(pair explain.Interaction) ui.Line { return ui.Bad.Text("× " + pair.B.Label()) })
	return ui.Between(": ", ui.Names(partners...), ui.If(len(pairs) == 1, ui.Text(pairs[0].Description)))
}

// moves draws how far each input moved the drug's score, largest first.
func moves(e *explain.Explanation, drug explain.Drug, width int) (block ui.Block) {
	moves := drug.Moves()
	switch {
	case !e.HasReasons:
		return ui.Block{ui.Muted.Text("… (running it without each input)")}
	case len(moves) == 0:
		return ui.Block{"no single input of this visit"}
	}
	// A floor on the scale keeps a trifle from looking like a cause.
	scale := max(math.Abs(moves[0].Shift), 0.2)
	for _, reason := range moves {
		bar := ui.Text(render.Signed(reason.Shift, 2)) + " " + plot.SignedBar(reason.Shift/scale, 9) + " "
		kind := ui.Muted.Text(" " + render.InputKinds[reason.ID.Kind])
		block = append(block, bar+ui.Text(reason.Label()).Cut(width-bar.Width()-kind.Width())+kind)
	}
	if rest := len(drug.Reasons) - len(moves); rest > 0 {
		block = append(block, ui.Muted.Text(" 0.00 for "+render.Count(rest, "other input")))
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
		block = ui.Block{ui.Bold.Text("Dropped to hold the budget: " + render.Count(len(dropped), "drug"))}
		for _, name := range dropped {
			block = append(block, ui.Hang("  ", name, width)...)
		}
		block = append(block, "")
	}
	list := func(title string, set explain.DrugSet) {
		block = append(block, ui.Bold.Textf("%s: %s, DDI rate %s", title, render.Count(set.Size, "drug"), render.DDIRate(set)).Wrap(width)...)
		for _, pair := range set.Interactions {
			block = append(block, ui.Hang("  ", pairName(pair), width)...)
			if pair.Description != "" {
				block = append(block, ui.Hang(ui.Gap(4), ui.Muted.Text(pair.Description), width)...)
			}
		}
		if len(set.Uncovered) > 0 {
			block = append(block, ui.Hang("  ? Not covered: ", ui.Text(render.Names(set.Uncovered)), width)...)
		}
		block = append(block, "")
	}
	list("Recommended", e.Recommended)
	if e.HasPrescription() {
		list("Really prescribed", e.Prescribed)
	}
	return append(block, "A pair that the table lacks is unknown, not safe.")
}
