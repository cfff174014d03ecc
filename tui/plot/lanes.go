package plot

import (
	"cmp"
	"slices"

	"causalmed/tui/ui"
)

// Node is the glyph that begins a row of a lane graph.
type Node struct {
	Glyph rune
	Style ui.Style
}

// Link joins a row to a later one.
type Link struct {
	From, To int
	// Head stands beside the later node, and Badge where the link leaves its lane for it. Both may be 0.
	Head, Badge       rune
	Style, BadgeStyle ui.Style
	// Stressed links are drawn over others, and get a lane first when lanes run out.
	Stressed bool
}

// Arrow is the Head of a link with a direction. It wins over any other at the same node.
const Arrow = '◂'

// bus is the links that leave one row. They share a lane.
type bus struct {
	from, to, lane int
	links          []Link
}

// Lanes is a graph with one node to a row and its links at the side, as
// git log --graph does. A lane runs down from a node and turns off to each
// row that it links to. Lines join only at a corner or a tee, or at ┼.
type Lanes struct {
	// Width is that of every row, and Hidden counts the links that did not fit.
	Width, Hidden int

	nodes []Node
	buses []bus
}

// NewLanes routes as many links as fit in a width. Short ones get the inner lanes, unless there are too few: then the stressed ones choose first.
func NewLanes(nodes []Node, links []Link, width int) Lanes {
	most, all := max(width-2, 0)/2, busesOf(links, len(nodes))
	slices.SortStableFunc(all, func(a, b bus) int { return (a.to - a.from) - (b.to - b.from) })
	buses, lanes := route(all, len(nodes), most)
	if len(buses) < len(all) {
		slices.SortStableFunc(all, func(a, b bus) int { return a.rank() - b.rank() })
		buses, _ = route(all, len(nodes), most)
		lanes = most // keep the width steady as the stress moves
	}
	l := Lanes{Width: 1 + min(lanes, 1) + 2*lanes, Hidden: len(links), nodes: nodes, buses: buses}
	for _, b := range buses {
		l.Hidden -= len(b.links)
	}
	return l
}

// Row draws a node with the lanes that meet or pass it.
func (l Lanes) Row(row int) ui.Line {
	cells := make([]cell, l.Width)
	cells[0] = cell{l.nodes[row].Glyph, l.nodes[row].Style}
	drawRow(cells, row, l.buses)
	return line(cells)
}

func busesOf(links []Link, rows int) []bus {
	buses := make([]bus, rows)
	for _, link := range links {
		b := &buses[link.From]
		b.from, b.to, b.links = link.From, max(b.to, link.To), append(b.links, link)
	}
	return slices.DeleteFunc(buses, func(b bus) bool { return len(b.links) == 0 })
}

func (b bus) rank() int {
	if slices.ContainsFunc(b.links, func(link Link) bool { return link.Stressed }) {
		return 0
	}
	return 1
}

// route gives each bus in turn the innermost free lane, if there is one. It returns them outermost first.
func route(buses []bus, rows, most int) (routed []bus, lanes int) {
	taken := make([]bool, most*rows)
	for _, b := range buses {
		stretch := func() []bool { return taken[b.lane*rows:][b.from : b.to+1] }
		for b.lane < most && slices.Contains(stretch(), true) {
			b.lane++
		}
		if b.lane < most {
			for row := range stretch() {
				stretch()[row] = true
			}
			routed, lanes = append(routed, b), max(lanes, b.lane+1)
		}
	}
	slices.SortStableFunc(routed, func(a, b bus) int { return b.lane - a.lane })
	return routed, lanes
}

// leading returns the link whose style a bus takes at a row: a stressed one that gets that far, if any.
func (b bus) leading(row int) (lead Link) {
	for _, link := range b.links {
		if link.To >= row && (!lead.Stressed || link.Stressed && link.To < lead.To) {
			lead = link
		}
	}
	return lead
}

// drawRow draws the buses, outermost first, where they meet or pass one row.
func drawRow(cells []cell, row int, buses []bus) {
	var across Link // the link that styles the horizontal line
	var head rune
	crossed := false
	for _, b := range buses {
		if row < b.from || row > b.to {
			continue
		}
		x, lead := 3+2*b.lane, b.leading(row)
		arriving := slices.IndexFunc(b.links, func(link Link) bool { return link.To == row })
		if row != b.from && arriving < 0 {
			cells[x] = cell{'│', lead.Style}
			continue
		}
		link := lead
		if arriving >= 0 {
			link = b.links[arriving]
		}
		if link.Stressed || !across.Stressed {
			across = link
		}
		for i := 1; i < x; i++ {
			cells[i] = cell{'─', across.Style}
		}
		cells[x], crossed = cell{junction(row == b.from, row == b.to, crossed), lead.Style}, true
		if arriving >= 0 && link.Badge != 0 {
			cells[x-1] = cell{link.Badge, link.BadgeStyle}
		}
		if arriving >= 0 && head != Arrow {
			head = cmp.Or(link.Head, head)
		}
	}
	if head == 0 {
		return
	}
	for i := range cells {
		if i > 1 && cells[i].glyph == head { // the head has said it
			cells[i] = cell{'─', cells[i-1].style}
		}
	}
	cells[1].glyph = head
}

func junction(first, last, crossed bool) rune {
	glyphs := [2]rune{'┤', '┼'}
	if first {
		glyphs = [2]rune{'╮', '┬'}
	} else if last {
		glyphs = [2]rune{'╯', '┴'}
	}
	if crossed {
		return glyphs[1]
	}
	return glyphs[0]
}
