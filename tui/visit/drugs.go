package visit

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

const ddiPane = "the Drugs pane, and a cohort with a DDI table"

var (
	findKey  = ui.NewKey("find", "Drugs: go to any drug by name, to see why it was or was not recommended", "/").Needs("the Drugs pane")
	pairsKey = ui.NewKey("pairs", "Drugs: list what the budget dropped, and the interacting pairs of the model's drugs and of the real prescription", "i").
			Needs(ddiPane)
)

// drugs is the pane of the recommendation (eq. 13-15).
type drugs struct {
	*session.Session
	budget *budget
}

// group is a part of the list of drugs.
type group struct {
	title string
	drugs []explain.Drug
}

// groups brings up what matters from among the hundred or so drugs with low scores.
func groups(e *explain.Explanation) []group {
	const recommended, dropped, lost, missed, others = 0, 1, 2, 3, 4
	all := []group{
		recommended: {},
		dropped:     {title: "dropped to hold the DDI budget"},
		lost:        {title: "no longer recommended"},
		missed:      {title: "prescribed, but below the threshold"},
		others:      {title: "all other drugs"},
	}
	for _, drug := range e.Drugs {
		at := others
		switch {
		case drug.Recommended:
			at = recommended
		case drug.DroppedFor != nil:
			at = dropped
		case e.Before != nil && e.Before.Drug(drug.ID).Recommended:
			at = lost
		case drug.Prescribed:
			at = missed
		}
		all[at].drugs = append(all[at].drugs, drug)
	}
	return all
}

func (d drugs) listed() []query.Term {
	var listed []query.Term
	for _, group := range groups(d.Case.E) {
		for _, drug := range group.drugs {
			listed = append(listed, drug.Term)
		}
	}
	return listed
}

func (d drugs) selected() (query.Term, bool) {
	listed := d.listed()
	return listed[session.Cursor(listed, d.Case.Drug)], true
}

func (d drugs) actions() []ui.Action {
	c := &d.Case
	actions := []ui.Action{ui.UpDown.Hinted("").Moves(func(step int) { c.Drug = session.Step(d.listed(), c.Drug, step) })}
	if c.E.Source.HasDDI {
		list := pairsKey.Sets(func() { d.Show("Interacting pairs", func(width int) ui.Block { return pairs(c.E, width) }) })
		actions = append(append(actions, list), d.budget.actions()...)
	}
	return append(actions, findKey.Does(d.find))
}

func (d drugs) find() tea.Cmd {
	var choices []ui.Choice
	for _, drug := range d.Case.E.Drugs {
		choices = append(choices, ui.Choice{Name: drug.Label(), Note: drug.Code, Choose: d.selects(drug.ID)})
	}
	return d.Pick("Why this drug, or why not?", "name or code", ui.Among(choices))
}

func (d drugs) selects(drug data.Code) func() tea.Cmd {
	return func() tea.Cmd { d.Case.Drug = drug; return nil }
}

func (d drugs) view(size ui.Size, focused bool) ui.Content {
	e, all := d.Case.E, groups(d.Case.E)
	selected, _ := d.selected()
	lanes, hidden := interactionLanes(e, all[0].drugs, selected.ID, size.Width/8)
	table := drugTable(e, lanes[0].Width(), size.Width)

	list := ui.List{Head: append(d.head(size, hidden), table.Header()), Detail: d.detail(size.Width)}
	if d.budget.shown {
		list.Head = ui.Block{table.Header()}
		list.Detail, list.DetailHeight = d.budget.view(size.Shorter(size.Height*2/5)), size.Height-size.Height*2/5
	}
	for _, group := range all {
		if group.title != "" && len(group.drugs) > 0 {
			list.Label(ui.Muted.Text("  ┄┄ " + group.title + " ┄┄"))
		}
		for i, drug := range group.drugs {
			lane := ui.If(e.Source.HasDDI && !drug.Covered, "?")
			if drug.Recommended {
				lane = lanes[i]
			}
			list.Add(drug.ID == selected.ID, func() ui.Line { return d.row(table, drug, lane, drug.ID == selected.ID, focused) })
		}
	}
	return ui.Content{Body: list.View(size), Note: outcomes(e), Status: jaccard(e)}
}

func drugTable(e *explain.Explanation, lanes, width int) ui.Table {
	columns := []ui.Column{
		{Width: 1}, {Title: "DDI", Width: max(lanes, 3)},
		ui.Flexible("drug", min(max(width-60, 14), 40), ui.Widest(e.Drugs, explain.Drug.Label)),
		{Title: "score", Width: 12, Grow: max(width-90, 0) / 5},
		{}, {Title: "record", Width: 6}, {Width: 5}, {Title: "for", Width: 12, Grow: width},
	}
	if !e.Source.HasDDI {
		columns[1] = ui.Column{}
	}
	if e.Before != nil {
		columns[4] = ui.Column{Title: "moved", Width: 5}
	}
	if slices.ContainsFunc(e.Drugs, func(drug explain.Drug) bool { return len(drug.Against) > 0 }) {
		columns[7].Title = "for ⊖against"
	}
	return ui.NewTable(width, columns...)
}

func (d drugs) row(table ui.Table, drug explain.Drug, lane ui.Line, selected, focused bool) ui.Line {
	c, e := &d.Case, d.Case.E
	name := ui.Selected(selected, focused)
	if !selected && !focused && slices.ContainsFunc(drug.For, func(t query.Term) bool { return t.ID == c.Code }) {
		name = ui.Good | ui.Bold
	}
	var moved, gained ui.Line
	if e.Before != nil {
		was := e.Before.Drug(drug.ID)
		moved, gained = shift(drug.Score-was.Score), ui.If(drug.Recommended && !was.Recommended, (ui.Good|ui.Bold).Text("+ "))
	}
	history := ui.If(drug.Recommended || drug.Prescribed, "new")
	if drug.Continued {
		history = ui.Muted.Text("cont.")
	}
	return table.Row(ui.Caret(selected), lane, gained+name.Text(drug.Label()),
		evidence.Score(drug, e.Threshold, table[3].Width), moved,
		evidence.Outcome(drug.Outcome()), history, d.purpose(drug, table[7].Width)).OnClick(d.selects(drug.ID))
}

// purpose says what a drug is for and what speaks against it, strongest first, or else what cost it its place.
func (d drugs) purpose(drug explain.Drug, width int) ui.Line {
	if drug.DroppedFor != nil {
		return ui.Bad.Text("× " + drug.DroppedFor.Label())
	}
	names := func(sign ui.Line, causes []query.Term) ui.Line {
		var line ui.Line
		for _, term := range causes {
			style := ui.Plain
			if term.ID == d.Case.Code {
				style = ui.Accent
			}
			badge := ui.If(d.Truth, evidence.Badge(evidence.Of(d.Case.E, term, drug.Term).Verdict))
			line = ui.Commas(line, sign+badge+style.Text(term.Label()))
		}
		return line
	}
	sign := (ui.Effect | ui.Bold).Text(string(negative))
	causes, against := names("", drug.For), names(sign+" ", drug.Against)
	switch {
	case len(against) > 0 && len(causes) > 0 && causes.Width()+4 > width:
		return ui.Spread(causes, sign, width)
	case len(against) == 0 && len(causes) == 0:
		return ui.If(drug.Recommended || drug.Prescribed, ui.Muted.Text("no cause found"))
	}
	return ui.Commas(causes, against)
}

// interactionLanes joins the recommended drugs that interact. It returns at least one row.
func interactionLanes(e *explain.Explanation, recommended []explain.Drug, selected data.Code, width int) (lanes ui.Block, hidden int) {
	nodes, rowOf := make([]plot.Node, max(len(recommended), 1)), map[data.Code]int{}
	for row, drug := range recommended {
		if rowOf[drug.ID] = row; !drug.Covered {
			nodes[row].Glyph = '?'
		}
	}
	var links []plot.Link
	for _, pair := range e.Recommended.Interactions {
		a, b := rowOf[pair.A.ID], rowOf[pair.B.ID]
		link := plot.Link{From: min(a, b), To: max(a, b), Style: ui.Bad | ui.Muted, Stressed: pair.A.ID == selected || pair.B.ID == selected}
		if link.Stressed {
			link.Style = ui.Bad | ui.Bold
		}
		links, nodes[a], nodes[b] = append(links, link), plot.Node{Glyph: '×', Style: ui.Bad}, plot.Node{Glyph: '×', Style: ui.Bad}
	}
	return plot.Lanes(nodes, links, width)
}

// head sets the DDI rate beside the real prescription's, names what the budget dropped, and the pairs if there is room.
func (d drugs) head(size ui.Size, undrawn int) ui.Block {
	e := d.Case.E
	if !e.Source.HasDDI {
		return ui.Block{"DDI: no table. Nothing is known of interactions in this cohort."}
	}
	rate := func(set explain.DrugSet) ui.Line {
		return ui.Bold.Textf("%.3f", set.DDIRate) + ui.Textf(" (%s)", ui.Count(len(set.Interactions), "pair", "pairs"))
	}
	var budget ui.Line
	if e.Query.Budget != nil {
		budget = (ui.Accent | ui.Reverse).Textf(" budget %.2f ", *e.Query.Budget)
	}
	rates := ui.Facts("DDI rate "+rate(e.Recommended), "real prescription "+rate(e.Prescribed))
	head := ui.Block{ui.Spread(rates, budget, size.Width)}
	if unknown := len(d.Case.Drugs(func(drug explain.Drug) bool { return drug.Recommended && !drug.Covered })); unknown > 0 {
		head = append(head, ui.Textf("? marks %s that the DDI table does not cover: unknown, not safe.", ui.Count(unknown, "drug", "drugs")))
	}
	if dropped := droppedNames(e); len(dropped) > 0 { // their rows may be out of sight
		head = append(head, (ui.Textf("%d dropped: ", len(dropped))+ui.Commas(dropped...)).CutFor(pairsKey, size.Width))
	}
	var named []ui.Line
	for _, pair := range e.Recommended.Interactions {
		named = append(named, pairName(pair))
	}
	if lines := ui.Between("; ", named...).Wrap(size.Width); len(named) > 0 && len(lines) <= size.Height/10 {
		head = append(head, lines...)
	} else if undrawn > 0 {
		head = append(head, ui.Textf("No room to draw %d of the pairs. Press i to list them all.", undrawn))
	}
	return head
}

func droppedNames(e *explain.Explanation) (names ui.Block) {
	for _, drug := range e.Drugs {
		if drug.DroppedFor != nil {
			names = append(names, ui.Bold.Text(drug.Label())+ui.Bad.Text(" (× "+drug.DroppedFor.Label()+")"))
		}
	}
	return names
}

func outcomes(e *explain.Explanation) ui.Line {
	var counts [explain.Extra + 1]int
	for _, drug := range e.Drugs {
		counts[drug.Outcome()]++
	}
	count := func(o explain.Outcome) ui.Line { return ui.Textf("%d ", counts[o]) + evidence.Outcome(o) }
	return ui.Facts(ui.Commas(count(explain.Hit), count(explain.Extra), count(explain.Miss)), ui.Muted.Textf("│ threshold %.2f", e.Threshold))
}

func jaccard(e *explain.Explanation) ui.Line {
	if e.Before != nil {
		return ui.Textf("Jaccard %.2f → %.2f", e.Before.Jaccard, e.Jaccard)
	}
	return ui.Textf("Jaccard %.2f", e.Jaccard)
}
