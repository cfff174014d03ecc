package compare

import (
	"slices"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

var removedKey = ui.NewKey("next removed", "Go to the next association that adjustment removed", "x").Needs("the heat maps, with a ×, ▸ or ? in them")

// maps is the pane of the two heat maps.
type maps struct{ *session.Session }

// axes returns the drugs, which are rows because there are more of them, and the codes.
func (m maps) axes() (drugs, codes []query.Term) {
	return evidence.Drugs(m.Case.E.InPlay()), evidence.Inputs(m.Case.E.Causes())
}

func (m maps) selected() (explain.Evidence, bool) {
	drugs, codes := m.axes()
	if len(drugs) == 0 || len(codes) == 0 {
		return explain.Evidence{}, false
	}
	return m.Case.E.Of(codes[session.Cursor(codes, m.Case.Code)], drugs[session.Cursor(drugs, m.Case.Drug)]), true
}

// cells returns every pair's evidence, row by row.
func (m maps) cells() explain.Pairs {
	drugs, codes := m.axes()
	cells := make(explain.Pairs, 0, len(drugs)*len(codes))
	for _, drug := range drugs {
		for _, code := range codes {
			cells = append(cells, m.Case.E.Of(code, drug))
		}
	}
	return cells
}

func isRemoved(e explain.Evidence) bool { return e.Removed }

func (m maps) actions() []ui.Action {
	if _, found := m.selected(); !found {
		return nil
	}
	c := &m.Case
	drugs, codes := m.axes()
	actions := []ui.Action{
		ui.UpDown.Hinted("").Moves(func(step int) { c.Drug = session.Step(drugs, c.Drug, step) }),
		ui.LeftRight.Hinted("").Moves(func(step int) { c.Code = session.Step(codes, c.Code, step) }),
		m.DetailAction(m.detail),
	}
	if cells := m.cells(); slices.ContainsFunc(cells, isRemoved) {
		actions = append(actions, removedKey.Sets(func() {
			after := session.Cursor(drugs, c.Drug)*len(codes) + session.Cursor(codes, c.Code) + 1
			cells = slices.Concat(cells[after:], cells[:after])
			next := cells[slices.IndexFunc(cells, isRemoved)]
			c.Code, c.Drug = next.Cause.ID, next.Drug.ID
		}))
	}
	return actions
}

func (m maps) detail(width int) ui.Detail {
	selected, _ := m.selected()
	detail := evidence.Describe(selected, render.Use(m.Case.E, selected), m.Truth, width)
	detail.Opens = true
	return detail
}

func (m maps) view(size ui.Size) ui.Content {
	c := &m.Case
	drugs, codes := m.axes()
	cells := m.cells()
	if len(cells) == 0 {
		return ui.Content{Body: ui.Message("This visit has no pair of a diagnosis or procedure and a drug.", size)}
	}
	at := func(row, column int) explain.Evidence { return cells[row*len(codes)+column] }
	matrix := plot.Matrix{
		Row: session.Cursor(drugs, c.Drug), Column: session.Cursor(codes, c.Code), Focused: true,
		Select: func(row, column int) { c.Drug, c.Code = drugs[row].ID, codes[column].ID },
		Layers: []plot.Layer{
			{
				Title: ui.Bold.Text("Co-occurrence") + ui.Muted.Text(", %"),
				Tile:  func(row, column int) plot.Tile { return cooccurrence(at(row, column)) },
			},
			{
				Title: ui.Bold.Text("Direct effect") + ui.Muted.Text(", points"),
				Tile:  func(row, column int) plot.Tile { return m.effect(at(row, column)) },
			},
		},
	}
	for _, drug := range drugs {
		matrix.Rows = append(matrix.Rows, ui.Text(drug.Label()))
	}
	for _, code := range codes {
		matrix.Columns = append(matrix.Columns, code.Label())
	}
	block, more := matrix.View(size.Shorter(ui.DetailHeight(size.Height)))
	detail := m.detail(size.Width)
	detail.Body = append(detail.Body, removals(cells, size.Shorter(len(block)+1+len(detail.Body)))...)
	return ui.Content{Body: detail.Under(block, more, size), Note: m.summary(cells)}
}

func cooccurrence(e explain.Evidence) plot.Tile {
	if !e.Enough {
		return evidence.TooFew
	}
	return plot.Tile{Text: evidence.TileText(e.Cooccurrence), Style: plot.Heat(e.Cooccurrence, ui.Accent)}
}

func (m maps) effect(e explain.Evidence) plot.Tile {
	tile := evidence.EffectTile(e)
	if e.Removed {
		tile.Badge, tile.Brief = evidence.Style(e).Text(render.RemovalMark[e.Route]), true
	}
	if m.Truth && e.Verdict != explain.Unjudged {
		tile.Badge = evidence.Badge(e.Verdict)
	}
	return tile
}

func (m maps) summary(cells explain.Pairs) ui.Line {
	if m.Truth && m.Case.E.Source.HasTruth {
		tally := evidence.Tally{}
		for _, e := range cells {
			tally[e.Verdict]++
		}
		return tally.View()
	}
	few := len(cells.With(explain.TooFew))
	parts := []ui.Line{ui.Good.Textf("* %d direct", len(cells.Links()))}
	for _, route := range render.Routes {
		n, word := len(cells.By(route)), [...]string{explain.BackdoorPath: "confounded", explain.IndirectPath: "indirect", explain.Alongside: "either"}[route]
		parts = append(parts, ui.If(n > 0, evidence.RouteStyles[route].Textf("%s %d %s", render.RemovalMark[route], n, word)))
	}
	return ui.Between(ui.Gap(2), append(parts, ui.If(few > 0, ui.Muted.Textf("· %d too few visits", few)))...)
}

// removals calls out the largest removed associations, if there is room to spare.
func removals(cells explain.Pairs, size ui.Size) ui.Block {
	removed := cells.Removed()
	if len(removed) == 0 || size.Height < 3 {
		return nil
	}
	pair := func(e explain.Evidence) string {
		return render.RemovalMark[e.Route] + " " + e.Cause.Label() + " → " + e.Drug.Label()
	}
	table := ui.NewTable(
		size.Width,
		ui.Flexible("Largest associations removed", 20, ui.Widest(removed, pair)),
		ui.Column{Title: "crude", Width: 6, Right: true},
		ui.Column{Title: "direct", Width: 6, Right: true},
		ui.Column{Title: " explained by", Width: 14, Grow: size.Width},
	)
	block := ui.Block{"", table.Header()}
	for _, e := range removed[:min(len(removed), size.Height-len(block))] {
		block = append(block, table.Row(ui.Text(pair(e)), ui.Text(render.Points(e.Crude)), ui.Text(render.Points(e.Effect)), " "+ui.Text(render.ExplainedBy(e))))
	}
	return block
}
