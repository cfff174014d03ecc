// Package evidence words and draws what the training visits say about a code
// and a drug. The Visit, Compare and Atlas screens all show it the same way.
package evidence

import (
	"fmt"
	"math"
	"strings"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/tui/plot"
	"causalmed/tui/ui"
)

// Roles lists the roles in the order in which causes flow.
var Roles = []causal.Role{causal.Causal, causal.Middle, causal.Effect, causal.Independent}

// Points writes a risk difference in percentage points, with its sign.
func Points(difference float64) string {
	if points := int(math.Round(100 * difference)); points != 0 {
		return fmt.Sprintf("%+d", points)
	}
	return "0"
}

// Hundredths writes a number to two places, and never as -0.00.
func Hundredths(value float32) string {
	return fmt.Sprintf("%.2f", float64(int(math.Round(100*float64(value))))/100)
}

// Percent writes a share.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// TrainingVisits writes a count of them.
func TrainingVisits(n int) string { return ui.Count(n, "training visit", "training visits") }

// Names lists terms, or says that there are none.
func Names(terms []query.Term, none string) ui.Line {
	if len(terms) == 0 {
		return ui.Muted.Text(none)
	}
	names := make([]ui.Line, len(terms))
	for i, term := range terms {
		names[i] = ui.Text(term.Label())
	}
	return ui.Commas(names...)
}

// Code is a term's code, unless that already serves as its name.
func Code(term query.Term) ui.Line { return ui.If(term.Name != "", ui.Muted.Text(term.Code)) }

// Title is a term's name and then its code.
func Title(term query.Term) ui.Line {
	return ui.Between(" ", ui.Bold.Text(term.Label()), Code(term))
}

// Score draws a drug's score against the threshold.
func Score(drug explain.Drug, threshold float64, width int) ui.Line {
	style := ui.Muted
	if drug.Recommended {
		style = ui.Accent
	}
	return plot.BarAgainst(drug.Score, threshold, width-5, style) + ui.Textf(" %.2f", drug.Score)
}

// Outcome writes hit, missed or extra.
func Outcome(o explain.Outcome) ui.Line {
	return [...]ui.Style{explain.Hit: ui.Good, explain.Miss: ui.Bad, explain.Extra: ui.Effect}[o].Text(o.String())
}

// verdicts has the glyph and style of each verdict but Unjudged, from right to wrong.
var verdicts = []struct {
	explain.Verdict
	glyph rune
	style ui.Style
}{
	{explain.True, '✓', ui.Good}, {explain.Indirect, '≈', ui.Accent}, {explain.Reversed, '↺', ui.Effect},
	{explain.False, '✗', ui.Bad}, {explain.Missed, '∅', ui.Effect},
}

// VerdictGlyph returns the glyph and style of a verdict. An unjudged finding has no glyph.
func VerdictGlyph(v explain.Verdict) (rune, ui.Style) {
	for _, known := range verdicts {
		if known.Verdict == v {
			return known.glyph, known.style | ui.Bold
		}
	}
	return 0, ui.Plain
}

// Badge is a verdict's glyph alone.
func Badge(v explain.Verdict) ui.Line {
	glyph, style := VerdictGlyph(v)
	return ui.If(glyph != 0, style.Text(string(glyph)))
}

// Verdict writes a verdict with its glyph.
func Verdict(v explain.Verdict) ui.Line { return ui.Between(" ", Badge(v), ui.Text(v.String())) }

// Tally counts findings by verdict.
type Tally map[explain.Verdict]int

// View lists the counts, and so serves as the legend of the glyphs.
func (t Tally) View() ui.Line {
	var parts []ui.Line
	for _, known := range verdicts {
		if v := known.Verdict; t[v] > 0 || v != explain.Reversed && v != explain.Indirect {
			parts = append(parts, Badge(v)+ui.Textf(" %d %s", t[v], v))
		}
	}
	return ui.Between("  ", parts...)
}

// TooFew is the tile of a pair that cannot be judged. It must not read as 0.
var TooFew = plot.Tile{Text: "·", Style: ui.Muted}

// TileText writes a value from -1 to 1 in hundredths, in the three characters of a tile.
func TileText(value float64) string { return strings.TrimPrefix(Points(max(value, -0.99)), "+") }

// EffectTile shows the adjusted effect. Only a link has a colour, and a star.
func EffectTile(e explain.Evidence) plot.Tile {
	if !e.Enough {
		return TooFew
	}
	tile := plot.Tile{Text: TileText(e.Effect), Style: ui.Muted}
	switch {
	case e.Indicates():
		tile.Style = plot.Heat(max(e.Effect, 0.1), ui.Good)
	case e.Linked:
		tile.Style = plot.Heat(min(e.Effect, -0.1), ui.Effect)
	}
	tile.Badge = ui.If(e.Linked, tile.Style.Text("*"))
	return tile
}

// Of returns a pair's evidence in an explanation. Where there is none, it reads as too few visits.
func Of(e *explain.Explanation, cause, drug query.Term) explain.Evidence {
	found := e.Evidence[explain.Pair{Cause: cause.ID, Drug: drug.ID}]
	found.Cause, found.Drug = cause, drug
	return found
}

// Describe words the evidence. The edges, which may be nil, orient the path behind a removed association.
func Describe(e explain.Evidence, edges []explain.Edge, truth bool, width int) ui.Detail {
	ends := share(width-16, e.Cause, e.Drug)
	title := ends[0].In(ui.Bold) + " → " + ends[1].In(ui.Bold)
	body := ui.Facts(ui.If(truth, Verdict(e.Verdict)), finding(e)).Wrap(width)
	if !e.Enough {
		return ui.Detail{Title: title, Body: body}
	}
	if e.Removed && e.Backdoor != nil {
		body = append(body, path(e, edges, width)...)
	}
	counts := fmt.Sprintf("Given in %s of its %s (%s); crude difference %s.",
		ui.Number(e.Together), TrainingVisits(e.Visits), Percent(e.Cooccurrence), Points(e.Crude))
	body = append(body, ui.Text(counts).Wrap(width)...)
	adjusted := ui.Commas(ui.If(e.Stratified, "the coding era or site"), Names(e.AdjustedFor, ""))
	if len(adjusted) == 0 {
		alone := ui.Text("The drug has no other linked cause to adjust for. A prior shrinks the crude difference a little.")
		return ui.Detail{Title: title, Body: append(body, alone.Wrap(width)...)}
	}
	return ui.Detail{Title: title, Body: append(body, ui.Hang("Adjusted for ", adjusted, width)...)}
}

// share fits names into a width together. The longest give way first.
func share(width int, terms ...query.Term) []ui.Line {
	names, columns := make([]ui.Line, len(terms)), make([]ui.Column, len(terms))
	for i, term := range terms {
		names[i] = ui.Text(term.Label())
		columns[i] = ui.Flexible("", 1, names[i].Width())
	}
	for i, column := range ui.NewTable(width+len(terms)-1, columns...) {
		names[i] = names[i].Cut(column.Width)
	}
	return names
}

func finding(e explain.Evidence) ui.Line {
	effect := ui.Textf(": effect %s points (95%% interval %s to %s).", Points(e.Effect), Points(e.Low), Points(e.High))
	switch {
	case !e.Enough:
		return ui.Bold.Text("Too few visits to judge") + ui.Textf(": given in %d of its %s.", e.Together, TrainingVisits(e.Visits))
	case e.Indicates():
		return (ui.Good | ui.Bold).Text("Direct link") + effect
	case e.Linked:
		return (ui.Effect | ui.Bold).Text("Direct link, against the drug") + effect
	case e.Removed:
		return (ui.Bad | ui.Bold).Text("× Removed by adjustment") + effect
	case e.Low > 0 || e.High < 0:
		return ui.Bold.Text("Too weak for a link") + effect + " A link must pass a stricter test, as it is one of many pairs tried."
	}
	return ui.Bold.Text("No link found") + effect
}

// Route is how a code is tied to the indication that explains its association with a drug.
type Route uint8

// The routes.
const (
	Alongside Route = iota // no edge of known direction
	Backdoor               // the indication causes the code
	Indirect               // the code causes the indication
)

// RouteOf reads the route from a visit's edges.
func RouteOf(code, indication data.Code, edges []explain.Edge) Route {
	for _, edge := range edges {
		switch {
		case !edge.Directed || edge.Negative:
		case edge.From == indication && edge.To == code:
			return Backdoor
		case edge.From == code && edge.To == indication:
			return Indirect
		}
	}
	return Alongside
}

// path draws the way round by which a code meets a drug that it does not cause.
func path(e explain.Evidence, edges []explain.Edge, width int) ui.Block {
	route := RouteOf(e.Cause.ID, e.Backdoor.ID, edges)
	tie := [...]string{" ─── ", " ◂── ", " ──▸ "}[route]
	label := [...]string{"", ": a backdoor path", ": an indirect path"}[route]
	names := share(width-12, e.Cause, *e.Backdoor, e.Drug)
	cause, drug := names[0], names[2]
	above := "  " + cause + ui.Accent.Text(tie) + names[1].In(ui.Bold) + ui.Good.Text(" ──▸ ") + drug

	from, to := 2+cause.Width()/2, above.Width()-drug.Width()/2
	middle := ui.Bad.Textf(" no direct link%s ", label).Cut(to - from - 2)
	dashes := to - from - 2 - middle.Width()
	below := ui.Gap(from) + ui.Bad.Text("╰") + ui.Bad.Repeat("┄", dashes/2) + middle + ui.Bad.Repeat("┄", dashes-dashes/2) + ui.Bad.Text("╯")
	return ui.Block{above, below}
}
