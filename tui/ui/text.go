package ui

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/cellbuf"

	"causalmed/data/safetext"
)

// Line is one row of styled text.
type Line string

type styled struct {
	style Style
	text  string
}

// Lip Gloss takes microseconds to style or measure a text. A frame has thousands, most of them repeated.
// Only the program's event loop draws, so there is no lock.
var (
	rendered = memo[styled, Line]{}
	widths   = memo[Line, int]{}
)

type memo[K comparable, V any] map[K]V

func (m memo[K, V]) get(key K, compute func() V) V {
	const most = 1 << 14
	value, known := m[key]
	if !known {
		if len(m) == most {
			clear(m)
		}
		value = compute()
		m[key] = value
	}
	return value
}

// Text returns the text in this style, with any control character made visible.
func (s Style) Text(text string) Line {
	if text = safetext.Terminal(text); text == "" || s == Plain {
		return Line(text)
	}
	return rendered.get(styled{s, text}, func() Line { return Line(theme[s].Render(text)) })
}

// Textf is Text with a format.
func (s Style) Textf(format string, args ...any) Line { return s.Text(fmt.Sprintf(format, args...)) }

// Repeat returns n copies of a glyph.
func (s Style) Repeat(glyph string, n int) Line { return s.Text(strings.Repeat(glyph, max(n, 0))) }

// Text returns unstyled text.
func Text(text string) Line { return Plain.Text(text) }

// Textf is Text with a format.
func Textf(format string, args ...any) Line { return Plain.Textf(format, args...) }

// Gap returns n spaces.
func Gap(n int) Line { return Line(strings.Repeat(" ", max(n, 0))) }

// If returns the line if the condition holds, and otherwise nothing.
func If(condition bool, line Line) Line {
	if condition {
		return line
	}
	return ""
}

// Between sets a separator between the parts that are not empty.
func Between(separator Line, parts ...Line) (line Line) {
	for _, part := range parts {
		line += If(line != "" && part != "", separator) + part
	}
	return line
}

// Facts sets a dot between the parts that are not empty.
func Facts(parts ...Line) Line { return Between(Muted.Text(" · "), parts...) }

// Names sets a semicolon between the parts that are not empty, since names hold commas.
func Names(parts ...Line) Line { return Between("; ", parts...) }

// Spread sets two parts at the ends of a width. The left one gives way.
func Spread(left, right Line, width int) Line {
	right = If(right != "", " "+right).Cut(width)
	return left.Fit(width-right.Width()) + right
}

// Width counts terminal cells.
func (l Line) Width() int { return widths.get(l, func() int { return lipgloss.Width(string(l)) }) }

// Cut shortens the line to a width, ending it in an ellipsis.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	return If(width > 0, Line(ansi.Truncate(string(l), width, "…")))
}

// CutFor is Cut, and then names the key that shows the whole.
func (l Line) CutFor(key Key, width int) Line {
	if l.Width() <= width {
		return l
	}
	return Spread(l, Accent.Text(key.Help().Key)+Muted.Text(" all"), width)
}

// Fit cuts or pads the line to exactly a width.
func (l Line) Fit(width int) Line {
	l = l.Cut(width)
	return l + Gap(width-l.Width())
}

// FitRight is Fit with the padding on the left.
func (l Line) FitRight(width int) Line {
	l = l.Cut(width)
	return Gap(width-l.Width()) + l
}

// In returns the line all in one style.
func (l Line) In(style Style) Line { return style.Text(ansi.Strip(string(l))) }

// Wrap breaks the line at spaces, and within a word only if it is wider than the width.
func (l Line) Wrap(width int) Block {
	const hardHyphen = "\u2011" // a break after a hyphen would part a number from its minus
	wrapped := ansi.Hardwrap(ansi.Wordwrap(strings.ReplaceAll(string(l), "-", hardHyphen), width, ""), width, false)
	// Lip Gloss's own wrapping lets wide characters run over, but it gives each row its styles.
	return blockOf(strings.ReplaceAll(cellbuf.Wrap(wrapped, math.MaxInt32, ""), hardHyphen, "-"))
}
