package plot

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"causalmed/tui/ui"
)

// Point is a position in data units.
type Point = canvas.Float64Point

// Curve is points joined by lines, or left as dots.
type Curve struct {
	Points []Point
	Style  ui.Style
	Dots   bool
}

// Mark is a glyph at a point. It tells curves apart where there is no colour.
type Mark struct {
	Point
	Glyph rune
	Style ui.Style
}

// Level is a dashed line across the chart.
type Level struct {
	Y     float64
	Style ui.Style
}

// Upright is a line down the chart, with a glyph on the axis.
type Upright struct {
	X           float64
	Line, Glyph rune
	Style       ui.Style
}

// Chart is braille curves with axes. Later curves cover earlier ones.
type Chart struct {
	X Range
	// WholeX keeps the ticks of the x axis at whole numbers.
	WholeX   bool
	Curves   []Curve
	Levels   []Level
	Uprights []Upright
	Marks    []Mark
}

type cell struct {
	glyph rune
	style ui.Style
}

// sheet is rows of cells being drawn on. A zero cell is blank.
type sheet [][]cell

func newSheet(size ui.Size) sheet {
	s := make(sheet, size.Height)
	for y := range s {
		s[y] = make([]cell, size.Width)
	}
	return s
}

func line(cells []cell) ui.Line {
	var runs []ui.Line
	text := make([]rune, 0, len(cells))
	for len(cells) > 0 {
		style := cells[0].style
		for text = text[:0]; len(cells) > 0 && cells[0].style == style; cells = cells[1:] {
			text = append(text, max(cells[0].glyph, ' '))
		}
		runs = append(runs, style.Text(string(text)))
	}
	return ui.Between("", runs...)
}

// View draws the chart. Its last row is the x axis, with the labels set in the line.
func (c Chart) View(size ui.Size) ui.Block {
	rows := size.Height - 1
	if rows < 2 {
		return nil
	}
	y, labels := scale(c.rangeOfY(), rows)
	margin := ui.Widest(labels, func(label string) string { return label })
	area := ui.Size{Width: size.Width - margin - 1, Height: rows}
	if area.Width < 2 || !(c.X.High > c.X.Low) {
		return nil
	}
	var block ui.Block
	for row, cells := range c.draw(area, y) {
		axis := "│"
		if labels[row] != "" {
			axis = "┤"
		}
		block = append(block, ui.Muted.Text(labels[row]+axis).FitRight(margin+1)+line(cells))
	}
	return append(block, ui.Gap(margin)+ui.Muted.Text("└")+c.axis(area.Width))
}

// dotCell returns the cell that holds a share of an axis with some dots to a cell.
func dotCell(share float64, size, dots int) int { return cells(share, size*dots-1) / dots }

func (c Chart) draw(area ui.Size, y Range) sheet {
	s := newSheet(area)
	row := func(value float64) []cell { return s[area.Height-1-dotCell(y.share(value), area.Height, 4)] }
	column := func(value float64) int { return dotCell(c.X.share(value), area.Width, 2) }
	for _, upright := range c.Uprights {
		for _, cells := range s {
			cells[column(upright.X)] = cell{upright.Line, upright.Style}
		}
	}
	grid := graph.NewBrailleGrid(area.Width, area.Height, c.X.Low, c.X.High, y.Low, y.High)
	for _, level := range c.Levels {
		for dot := grid.GridPoint(Point{X: c.X.Low, Y: level.Y}); dot.X < 2*area.Width; dot.X += 4 {
			grid.Set(dot)
		}
		s.stamp(grid, level.Style)
	}
	for i, curve := range c.Curves {
		trace(grid, curve)
		// Curves of one style share a grid, so a hundred faint ones cost one stamp.
		if i+1 == len(c.Curves) || c.Curves[i+1].Style != curve.Style {
			s.stamp(grid, curve.Style)
		}
	}
	for _, mark := range c.Marks {
		row(mark.Y)[column(mark.X)] = cell{mark.Glyph, mark.Style}
	}
	return s
}

func trace(grid *graph.BrailleGrid, curve Curve) {
	var last canvas.Point
	joined := false
	for _, point := range curve.Points {
		if !drawable(point.Y) {
			joined = false
			continue
		}
		dot := grid.GridPoint(point)
		if joined && dot != last {
			for _, between := range graph.GetLinePoints(last, dot) {
				grid.Set(between)
			}
		}
		grid.Set(dot)
		last, joined = dot, !curve.Dots
	}
}

// stamp moves the grid's dots onto the sheet.
func (s sheet) stamp(grid *graph.BrailleGrid, style ui.Style) {
	for y, patterns := range grid.BraillePatterns() {
		for x, pattern := range patterns {
			if pattern != runes.BrailleBlockOffset {
				s[y][x] = cell{pattern, style}
			}
		}
	}
	grid.Clear()
}

// drawable is false for NaN, and for a value that has run away too far to label.
func drawable(value float64) bool { return math.Abs(value) < 1e12 }

func (c Chart) rangeOfY() Range {
	r := Range{math.Inf(1), math.Inf(-1)}
	take := func(value float64) {
		if drawable(value) {
			r = Range{min(r.Low, value), max(r.High, value)}
		}
	}
	for _, curve := range c.Curves {
		for _, point := range curve.Points {
			take(point.Y)
		}
	}
	for _, level := range c.Levels {
		take(level.Y)
	}
	for _, mark := range c.Marks {
		take(mark.Y)
	}
	if r.Low > r.High {
		return Range{0, 1}
	}
	if margin := max(math.Abs(r.High)*1e-3, 1e-3); r.High-r.Low < margin {
		return Range{r.Low - 10*margin, r.High + 10*margin}
	}
	return r
}

// Smooth returns a weighted mean of each point with up to radius neighbours on
// either side. The window is centred, so a peak stays where it was.
func Smooth(points []Point, radius int) []Point {
	smooth := make([]Point, len(points))
	for i, point := range points {
		reach := min(radius, i, len(points)-1-i)
		sum := 0.0
		for offset := -reach; offset <= reach; offset++ {
			sum += float64(reach+1-max(offset, -offset)) * points[i+offset].Y
		}
		smooth[i] = Point{X: point.X, Y: sum / float64((reach+1)*(reach+1))}
	}
	return smooth
}
