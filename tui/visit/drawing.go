package visit

import (
	"slices"

	"causalmed/core/explain"
	"causalmed/data"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/ui"
)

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
	for i := range nodes {
		rowOf[nodes[i].ID] = pitch * i
	}
	changes, ties := c.Changes(), c.E.Ties(c.Code)
	for _, edge := range g.edges() {
		from, hasFrom := rowOf[edge.From]
		to, hasTo := rowOf[edge.To]
		if hasFrom != hasTo && edge.Verdict != explain.Missed {
			d.outside++
		}
		if !hasFrom || !hasTo {
			continue
		}
		link := g.link(edge, ties, isChanged(edge, changes))
		link.From, link.To = min(from, to), max(from, to)
		d.links = append(d.links, link)
		if d.tally[edge.Verdict]++; edge.Verdict == explain.Missed {
			continue
		}
		d.found++
		joined[edge.From], joined[edge.To] = true, true
	}
	for _, tie := range ties {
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

func (g *graph) link(edge explain.Edge, ties []explain.Tie, added bool) plot.Link {
	link := plot.Link{Head: plot.Arrow, Style: ui.Muted, BadgeStyle: ui.Bold}
	for i := range ties {
		if tie := &ties[i]; tie.From == edge.From && tie.To == edge.To {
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
