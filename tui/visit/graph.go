package visit

import (
	"slices"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

var (
	scopeKey = ui.NewKey("procedures", "Graph: add the procedures, then show the previous drugs, then the diagnoses again", "d").
			Needs("the Graph pane, and a visit with more than one kind of input")
	stabilityKey = ui.NewKey("stability", "Graph: show how often each edge is found again in resampled training patients", "b").
			Needs("the Graph pane, and a visit with an edge")
)

// scope says which nodes the graph shows.
type scope uint8

const (
	diagnoses scope = iota
	withProcedures
	previousDrugs
	numScopes
)

var scopeNames = [numScopes]string{"diagnoses", "diagnoses and procedures", "previous drugs"}

// graph is the pane of the visit's causal graph (eq. 2-3).
type graph struct {
	*session.Session
	procedures bool
}

// scope follows the selection, which other panes may have moved.
func (g *graph) scope() scope {
	switch kind := g.Case.Code.Kind; {
	case kind == data.Medication:
		return previousDrugs
	case kind == data.Procedure || g.procedures && len(g.Case.E.Nodes[data.Procedure]) > 0:
		return withProcedures
	}
	return diagnoses
}

func nodesIn(e *explain.Explanation, s scope) []explain.Node {
	switch s {
	case diagnoses:
		return e.Nodes[data.Diagnosis]
	case previousDrugs:
		return e.Nodes[data.Medication]
	}
	return e.Causes()
}

func (g *graph) selected() (query.Term, bool) {
	if node := g.Case.E.Node(g.Case.Code); node != nil {
		return node.Term, true
	}
	return query.Term{}, false
}

func (g *graph) actions() []ui.Action {
	c, now := &g.Case, g.scope()
	var actions []ui.Action
	if shown := evidence.Inputs(nodesIn(c.E, now)); len(shown) > 0 {
		actions = append(actions, ui.UpDown.Hinted("").Moves(func(step int) { c.Select(session.Step(shown, c.Code, step)) }))
	}
	if len(g.peers()) > 0 {
		actions = append(actions, g.WhatIfKey(ruleKey, g.pickRule))
	}
	// A scope is offered if the kind that it brings in has any code.
	for next := (now + 1) % numScopes; next != now; next = (next + 1) % numScopes {
		if len(c.E.Nodes[next]) > 0 {
			actions = append(actions, scopeKey.Hinted([...]string{"diagnoses", "procedures", "previous drugs"}[next]).Sets(func() {
				shown := evidence.Inputs(nodesIn(c.E, next))
				g.procedures = next == withProcedures
				c.Select(session.Step(shown, c.Code, 0))
			}))
			break
		}
	}
	if len(c.E.Edges) > 0 {
		actions = append(actions, stabilityKey.Sets(func() { c.Stability = !c.Stability }))
	}
	return actions
}

// edges returns the visit's edges, with the missed ones if the truth is shown.
func (g *graph) edges() []explain.Edge {
	if g.Truth {
		return slices.Concat(g.Case.E.Edges, g.Case.E.Missed)
	}
	return g.Case.E.Edges
}

func (g *graph) view(size ui.Size, focused bool) ui.Content {
	c, nodes := &g.Case, nodesIn(g.Case.E, g.scope())
	if len(nodes) == 0 {
		return ui.Content{Body: ui.Message("This visit has no diagnosis, procedure or previous drug, so it has no graph.", size)}
	}
	shown := evidence.Inputs(nodes)
	pitch := 1
	if 2*len(nodes) <= size.Height-ui.DetailHeight(size.Height) && len(c.E.Edges) > 0 {
		pitch = 2 // edges are easier to follow with a row between the nodes
	}
	d := g.draw(nodes, pitch)
	lanes, hidden := plot.Lanes(d.nodes, d.links, size.Width/3)
	table := g.table(shown, lanes[0].Width(), size.Width)
	list := ui.List{Head: ui.Block{table.Header()}, Detail: g.detail(size.Width)}
	if c.E.Source.Given {
		list.Head = slices.Insert(list.Head, 0, "Every run has this graph, but these scores are another program's.")
	} else if c.E.RoleWeights == nil {
		list.Head = slices.Insert(list.Head, 0, ui.Text("Every run has this graph, but "+c.E.Source.Model+" does not read it."))
	}
	for i, lane := range lanes {
		node := nodes[i/pitch]
		list.Add(i%pitch == 0 && node.ID == c.Code, func() ui.Line {
			if i%pitch > 0 {
				return table.Row("", lane)
			}
			return table.Row(d.gutter[i], lane, inputName(c, node.Term, node.ID == c.Code, focused, table[2].Width), evidence.Code(node.Term),
				role(c.E, node), ui.If(!node.Unseen, weightBar(node.Weight, table[5].Width))).OnClick(selects(c, node.ID))
		})
	}
	content := ui.Content{Body: list.View(size), Note: d.legend(), Status: ui.Muted.Text(render.Count(d.found, "edge"))}
	if slices.ContainsFunc(nodes, func(n explain.Node) bool { return render.RoleIn(c.E, n) != render.Role(n) }) {
		content.Note = ui.Between("  ", ui.Muted.Text("* of its own kind"), content.Note)
	}
	if hidden > 0 {
		content.Status = ui.Textf("%d of %d edges drawn", len(d.links)-hidden, len(d.links))
	}
	if d.outside > 0 {
		content.Status = content.Status + ui.Textf(" + %d to procedures ", d.outside) + ui.Accent.Text("(d)")
	}
	if g.Truth && c.E.Source.HasTruth {
		content.Note = d.tally.View()
	}
	return content
}

// table gives the names their room before the codes and the bars get any.
func (g *graph) table(shown []query.Term, lanes, width int) ui.Table {
	code := ui.Column{Title: "code"}
	if widest := ui.Widest(shown, func(t query.Term) string { return string(evidence.Code(t).In(ui.Plain)) }); widest > 0 {
		code.Width = min(max(widest+1, len(code.Title)), 12)
	}
	columns := []ui.Column{
		{Width: 1}, {Width: lanes}, ui.Flexible(scopeNames[g.scope()], 8, ui.Widest(shown, query.Term.Label)+2),
		code, {Title: "role", Width: 11}, {},
	}
	if g.Case.E.Before != nil {
		columns[4].Width++ // for the mark of a changed role
	}
	if g.Case.E.RoleWeights != nil {
		columns[5] = ui.Column{Title: "its weight", Width: 10}
	}
	const leastName = 28
	table := ui.NewTable(width, columns...)
	grouped := slices.ContainsFunc(shown, func(t query.Term) bool { return t.Recorded != "" })
	if names := table[2]; names.Grow > 0 && (names.Width < leastName || grouped) { // the details have the code
		columns[3] = ui.Column{}
		table = ui.NewTable(width, columns...)
	}
	table[5].Grow = min(table[5].Width, 8)
	return ui.NewTable(width, table...)
}

// role names a node's role, or why it can have none. A role that a what-if changed stands out.
func role(e *explain.Explanation, node explain.Node) ui.Line {
	switch {
	case !node.Judged():
		return ui.Muted.Text(render.Role(node))
	case e.Before != nil && e.Before.Node(node.ID) != nil && e.Before.Node(node.ID).Role != node.Role:
		return (ui.Effect | ui.Bold).Text("→" + node.Role.String())
	case render.RoleIn(e, node) != render.Role(node): // it has an edge, though to no code of its kind
		return "indep." + ui.Muted.Text("*")
	}
	return ui.Text(node.Role.String())
}

// drawing is the part of the graph in scope, ready for plot.Lanes.
type drawing struct {
	nodes  []plot.Node
	links  []plot.Link
	gutter []ui.Line
	// found counts the edges within the scope, and outside those that leave it.
	found, outside int
	tally          evidence.Tally
}

const (
	undetermined = '?'
	negative     = '⊖'
	newEdge      = '+'
	given        = '◆'
)

// draw sets the nodes a pitch of rows apart.
func (g *graph) draw(nodes []explain.Node, pitch int) drawing {
	c, rows := &g.Case, pitch*(len(nodes)-1)+1
	d := drawing{nodes: make([]plot.Node, rows), gutter: make([]ui.Line, rows), tally: evidence.Tally{}}
	rowOf, joined := map[data.Code]int{}, map[data.Code]bool{}
	for i, node := range nodes {
		rowOf[node.ID] = pitch * i
	}
	changes := c.E.Changes()
	for _, edge := range g.edges() {
		from, hasFrom := rowOf[edge.From]
		to, hasTo := rowOf[edge.To]
		if hasFrom != hasTo && edge.Verdict != explain.Missed {
			d.outside++
		}
		if !hasFrom || !hasTo {
			continue
		}
		link := g.link(edge, isChanged(edge, changes))
		link.From, link.To = min(from, to), max(from, to)
		d.links = append(d.links, link)
		if d.tally[edge.Verdict]++; edge.Verdict == explain.Missed {
			continue
		}
		d.found++
		joined[edge.From], joined[edge.To] = true, true
	}
	for _, tie := range c.E.Ties(c.Code) {
		if row, shown := rowOf[tie.Other.ID]; shown && tie.Verdict != explain.Missed {
			d.gutter[row] = sides[tie.Side].mark()
		}
	}
	for _, node := range nodes {
		row := rowOf[node.ID]
		d.nodes[row] = nodeGlyph(node, joined[node.ID])
		if node.ID == c.Code {
			d.nodes[row].Style, d.gutter[row] = ui.Accent|ui.Bold, ui.Caret(true)
		}
	}
	return d
}

func (g *graph) link(edge explain.Edge, added bool) plot.Link {
	link := plot.Link{Head: plot.Arrow, Style: ui.Muted, BadgeStyle: ui.Bold}
	for _, tie := range g.Case.E.Ties(g.Case.Code) {
		if tie.Edge.Edge == edge.Edge {
			link.Style, link.Stressed = sides[tie.Side].style, true
		}
	}
	if edge.Required {
		link.Style = ui.Warn
	}
	if !edge.Directed {
		link.Head, link.Badge = undetermined, undetermined
	}
	switch {
	case g.Truth && edge.Verdict != explain.Unjudged:
		if link.Badge, link.BadgeStyle = evidence.VerdictGlyph(edge.Verdict); edge.Verdict == explain.Missed {
			link.Head, link.Style = 0, ui.Muted
		}
	case edge.Required:
		link.Badge, link.BadgeStyle = given, ui.Warn|ui.Bold
	case edge.Negative:
		link.Badge = negative
	case added:
		link.Badge = newEdge
	}
	return link
}

func nodeGlyph(node explain.Node, joined bool) plot.Node {
	switch procedure := node.ID.Kind == data.Procedure; {
	case node.Unseen:
		return plot.Node{Glyph: '×', Style: ui.Muted}
	case node.TooRare:
		return plot.Node{Glyph: '◌', Style: ui.Muted}
	case procedure && joined:
		return plot.Node{Glyph: '■'}
	case procedure:
		return plot.Node{Glyph: '□'}
	case joined:
		return plot.Node{Glyph: '●'}
	}
	return plot.Node{Glyph: '○'}
}

// legend explains the glyphs that are in use.
func (d drawing) legend() ui.Line {
	node := func(glyphs ...rune) bool {
		return slices.ContainsFunc(d.nodes, func(n plot.Node) bool { return slices.Contains(glyphs, n.Glyph) })
	}
	link := func(glyph rune) bool {
		return slices.ContainsFunc(d.links, func(l plot.Link) bool { return l.Head == glyph || l.Badge == glyph })
	}
	return ui.Between("  ",
		ui.If(link(given), "◆ given by you"), ui.If(link(plot.Arrow), "◂ cause above"), ui.If(link(undetermined), "? either way"),
		ui.If(link(negative), "⊖ negative"), ui.If(link(newEdge), "+ changed"), ui.If(node('■', '□'), "■ procedure"),
		ui.If(node('◌'), "◌ too rare"), ui.If(node('×'), "× unseen"), ui.If(node('○'), "○ no edge here")).In(ui.Muted)
}
