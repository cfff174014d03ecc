package atlas

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
	"causalmed/tui/evidence"
	"causalmed/tui/plot"
	"causalmed/tui/ui"
)

// page draws an entry.
type page struct {
	*explain.Entry
	truth bool
	// pick, which a click calls, moves a pane's cursor.
	pick func(pane, row int)
}

// links returns the links, with the missed ones only if the truth is shown, and then what was removed.
func (p page) links() (links []explain.Evidence, removedFrom int) {
	links = slices.DeleteFunc(slices.Clone(p.Links), func(e explain.Evidence) bool { return !e.Linked && !p.truth })
	return append(links, p.Removed...), len(links)
}

// section is a titled part of the neighbours.
type section struct {
	title   string
	style   ui.Style
	members []explain.Neighbour
}

// sections sets the usual causes and effects first, so that a long tail of either hides neither.
func (p page) sections() []section {
	const usual = 3
	sections := []section{
		{"↑ Caused by", ui.Cause, p.Causes},
		{"↓ Leads to", ui.Effect, p.Effects},
		{"? Joined, direction unknown", ui.Accent, p.Undetermined},
	}
	for i, s := range sections {
		if len(s.members) > usual {
			sections[i].members = s.members[:usual]
			sections = append(sections, section{s.title + ", less often", s.style, s.members[usual:]})
		}
	}
	return sections
}

func (p page) neighbours() []explain.Neighbour {
	var all []explain.Neighbour
	for _, section := range p.sections() {
		all = append(all, section.members...)
	}
	return all
}

// other is the end of a pair that is not the page's code.
func (p page) other(e explain.Evidence) query.Term {
	if e.Drug.ID == p.ID {
		return e.Cause
	}
	return e.Drug
}

// others lists the codes that a pane's cursor can be on.
func (p page) others(pane int) []query.Term {
	var terms []query.Term
	if pane == neighbours {
		for _, neighbour := range p.neighbours() {
			terms = append(terms, neighbour.Term)
		}
		return terms
	}
	links, _ := p.links()
	for _, link := range links {
		terms = append(terms, p.other(link))
	}
	return terms
}

// judged reports whether anything on the page has a verdict.
func (p page) judged() bool {
	return slices.ContainsFunc(p.Links, func(e explain.Evidence) bool { return e.Verdict != explain.Unjudged }) ||
		slices.ContainsFunc(p.neighbours(), func(n explain.Neighbour) bool { return n.Verdict != explain.Unjudged })
}

func (p page) view(pane, cursor int, size ui.Size, focused bool) ui.Content {
	switch cursor = ui.Clamp(cursor, len(p.others(pane))); {
	case p.Unseen:
		return ui.Content{Body: ui.Message("No training visit has this code, so nothing was learned about it.", size)}
	case pane == neighbours:
		return p.viewNeighbours(cursor, size, focused)
	case len(p.others(pane)) > 0:
		return p.viewLinks(cursor, size, focused)
	case p.TooRare:
		return ui.Content{Body: ui.Message("Too few training patients have this code to judge any link.", size)}
	}
	return ui.Content{Body: ui.Message("No direct link was found.", size)}
}

// add appends a row that can be selected.
func (p page) add(list *ui.List, pane, index, cursor int, draw func() ui.Line) {
	list.Add(index == cursor, func() ui.Line {
		return (ui.Pointer(index == cursor) + draw()).OnClick(func() tea.Cmd { p.pick(pane, index); return nil })
	})
}

func (p page) viewLinks(cursor int, size ui.Size, focused bool) ui.Content {
	all, removedFrom := p.links()
	axis := plot.Range{Low: -0.05, High: 0.2}
	for _, e := range all {
		axis = plot.Range{Low: min(axis.Low, e.Low), High: max(axis.High, e.High)}
	}
	title := "its drugs"
	if p.ID.Kind == data.Medication {
		title = "its indications"
	}
	table := ui.NewTable(
		size.Width-2,
		ui.Flexible(title, 20, ui.Widest(p.others(links), query.Term.Label)+2),
		ui.Column{Width: 12, Grow: 30},
		ui.Column{Title: "effect", Width: 6, Right: true},
		ui.Column{Title: "95%", Width: 11, Right: true},
		ui.Column{Title: "crude", Width: 5, Right: true},
	)

	list := ui.List{Head: ui.Block{"  " + table.Header()}, Detail: evidence.Describe(all[cursor], p.truth, size.Width)}
	for i, e := range all {
		if i == removedFrom {
			list.Label(ui.Muted.Text("  ┄┄ removed by adjustment ┄┄"))
		}
		p.add(&list, links, i, cursor, func() ui.Line {
			name := ui.Between(" ", ui.If(p.truth, evidence.Badge(e.Verdict)), ui.Selected(i == cursor, focused).Text(p.other(e).Label()))
			if !e.Enough {
				return table.Row(name, ui.Muted.Text("too few visits"))
			}
			style := evidence.EffectTile(e).Style &^ (ui.Reverse | ui.Bold)
			return table.Row(name, plot.Interval(e.Effect, plot.Range{Low: e.Low, High: e.High}, axis, table[1].Width, style),
				ui.Bold.Text(render.Points(e.Effect)), ui.Text(render.Interval(e)),
				ui.Muted.Text(render.Points(e.Crude)))
		})
	}
	return ui.Content{
		Body:   list.View(size),
		Note:   ui.Muted.Text("percentage points added to the chance of the drug"),
		Status: ui.Position(cursor, len(all)),
	}
}

func (p page) viewNeighbours(cursor int, size ui.Size, focused bool) ui.Content {
	table := ui.NewTable(size.Width-2, ui.Flexible("", 20, max(ui.Widest(p.others(neighbours), query.Term.Label)+4, 20)),
		ui.Column{Width: 10}, ui.Column{Width: 10, Grow: 20}, ui.Column{Width: 4, Right: true}, ui.Column{Width: 13, Right: true})
	counted := func(name, kind ui.Line, share float64, visits int, style ui.Style) ui.Line {
		return table.Row(
			name,
			kind,
			plot.Bar(share, table[2].Width, style),
			ui.Text(render.Percent(share)),
			ui.Muted.Text(render.Count(visits, "visit")),
		)
	}

	list := ui.List{Detail: ui.Detail{Title: ui.Bold.Text("Its roles")}, DetailHeight: 1 + causal.NumRoles}
	graphs := 0
	for _, count := range p.Roles {
		graphs += count
	}
	for _, role := range explain.Roles {
		row := counted(ui.Text(role.String()), "", float64(p.Roles[role])/float64(max(graphs, 1)), p.Roles[role], ui.Accent)
		list.Detail.Body = append(list.Detail.Body, "  "+row)
	}
	index := 0
	for _, s := range p.sections() {
		list.Label((s.style | ui.Bold).Text(s.title) + ui.If(len(s.members) == 0, ui.Muted.Text("  none found")))
		for _, n := range s.members {
			style := ui.Selected(index == cursor, focused)
			p.add(&list, neighbours, index, cursor, func() ui.Line {
				name := ui.Between(" ", ui.If(p.truth, evidence.Badge(n.Verdict)), ui.If(n.Negative, "⊖"), style.Text(n.Label()))
				return counted(name, ui.Muted.Text(n.ID.Kind.String()), n.Share, n.Visits, s.style)
			})
			index++
		}
	}
	return ui.Content{Body: list.View(size), Note: ui.Muted.Text("share of its visits' graphs   ⊖ negative"), Status: ui.Position(cursor, index)}
}
