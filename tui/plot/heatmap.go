package plot

import (
	"math"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/tui/ui"
)

// Tile is one cell of a heat map: up to three characters and a badge.
type Tile struct {
	Text  string
	Style ui.Style
	Badge ui.Line
	// Brief says that the badge alone will do where tiles are tight.
	Brief bool
}

// Heat returns a colour at a strength from 0 to 1: faint, plain, bold, then filled.
func Heat(strength float64, colour ui.Style) ui.Style {
	switch strength = math.Abs(strength); {
	case strength >= 0.5:
		return colour | ui.Reverse
	case strength >= 0.25:
		return colour | ui.Bold
	case strength >= 0.1:
		return colour
	}
	return ui.Muted
}

// Layer is one heat map of a Matrix.
type Layer struct {
	Title ui.Line
	Tile  func(row, column int) Tile
}

// Names are those of a matrix's rows or columns.
type Names struct {
	Count, Widest int
	// Draw gives one of them in a width.
	Draw func(at, width int) ui.Line
}

// Matrix is heat maps side by side, with the same rows, columns and cursor.
type Matrix struct {
	Rows, Columns Names
	Layers        []Layer
	Row, Column   int
	Focused       bool
	// Select, which a click calls, moves the cursor.
	Select func(row, column int)
}

const (
	// A loose tile has room for brackets around the cursor, and a tight one has not.
	looseTile, tightTile = 5, 3
	// namedTile is the width from which a column's name fits above it.
	namedTile = 13
	// leastNames is the least room for the names of the rows.
	leastNames = 18
	// mostTight is the most columns whose names a legend can hold at a width that needs tight tiles.
	mostTight = 12
)

// grid is how a matrix is fitted to a width.
type grid struct {
	names, room, pitch int
	// left and right bound the columns in sight.
	left, right int
}

// fit shows every column if it can, with tight tiles if need be, and otherwise those around the cursor.
func (m Matrix) fit(width int) grid {
	widest, layers, columns := m.Rows.Widest+3, len(m.Layers), m.Columns.Count
	namesBeside := func(tile int) int { return width - layers*(tile*columns+1) }
	g := grid{names: min(widest, max(width*3/10, min(width/2, namesBeside(looseTile+2), width-layers*2*namedTile)))}
	tile := looseTile
	if least := min(widest, leastNames); namesBeside(looseTile) >= least {
		g.names = min(g.names, namesBeside(looseTile))
	} else if namesBeside(tightTile) >= least && columns <= mostTight && m.fitsTight() {
		g.names, tile = min(g.names, namesBeside(tightTile)), tightTile
	}
	g.room = (width-g.names)/layers - 1
	g.left, g.right = ui.Window(columns, m.Column, max(g.room/tile, 1))
	g.pitch = min(max(g.room/max(g.right-g.left, 1), tile), 2*namedTile)
	return g
}

func (m Matrix) fitsTight() bool {
	for _, layer := range m.Layers {
		for cell := range m.Rows.Count * m.Columns.Count {
			tile := layer.Tile(cell/m.Columns.Count, cell%m.Columns.Count)
			if !tile.Brief && len(tile.Text)+tile.Badge.Width() > tightTile {
				return false
			}
		}
	}
	return true
}

// View draws the part around the cursor that fits, and says how much is out of sight.
func (m Matrix) View(size ui.Size) (block ui.Block, more ui.Line) {
	g := m.fit(size.Width)
	across := func(first, divider ui.Line, cell func(layer Layer, column int) ui.Line) ui.Line {
		line := first.Fit(g.names)
		for _, layer := range m.Layers {
			var cells ui.Line
			for column := g.left; column < g.right; column++ {
				cells += cell(layer, column).Fit(g.pitch)
			}
			line = line + divider + cells.Fit(g.room)
		}
		return line
	}
	if g.pitch < namedTile {
		block = m.legend(g, ui.Size{Width: size.Width, Height: max((size.Height+1)/4, 1)})
	}
	if len(m.Layers) > 1 {
		titles := ui.Gap(g.names)
		for _, layer := range m.Layers {
			titles = titles + " " + layer.Title.Fit(g.room)
		}
		block = append(block, titles)
	}
	block = append(block, across("", " ", func(_ Layer, column int) ui.Line {
		style := ui.Selected(column == m.Column, m.Focused) | ui.Bold
		if g.pitch >= namedTile {
			return " " + m.Columns.Draw(column, g.pitch-1).In(style)
		}
		return Tile{Text: letters(column), Style: style}.view(false, g.pitch)
	}))

	top, bottom := ui.Window(m.Rows.Count, m.Row, max(size.Height-len(block), 1))
	for row := top; row < bottom; row++ {
		name := m.Rows.Draw(row, g.names-3)
		if row == m.Row {
			name = name.In(ui.Selected(true, m.Focused))
		}
		block = append(
			block,
			across(ui.Pointer(row == m.Row)+name, ui.Muted.Text("│"), func(layer Layer, column int) ui.Line {
				tile := layer.Tile(row, column).view(row == m.Row && column == m.Column, g.pitch)
				return tile.OnClick(func() tea.Cmd { m.Select(row, column); return nil })
			}),
		)
	}
	return block, ui.Between(" ", ui.More(top, m.Rows.Count-bottom, "↑", "↓"), ui.More(g.left, m.Columns.Count-g.right, "←", "→"))
}

// letters labels a column as a spreadsheet does, since a number would read as a value.
func letters(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return letters(column/26-1) + letters(column%26)
}

// legend names the lettered columns that are in sight, in as few rows as keep the names whole.
func (m Matrix) legend(g grid, size ui.Size) ui.Block {
	n := g.right - g.left
	whole := 0
	for column := g.left; column < g.right; column++ {
		whole = max(whole, m.Columns.Draw(column, size.Width).Width()+len(letters(g.right))+3)
	}
	perRow := max(size.Width/whole, (n+size.Height-1)/size.Height, 1)
	block := make(ui.Block, (n+perRow-1)/perRow)
	for i := range n {
		column, width := g.left+i, size.Width/perRow
		entry := ui.Bold.Text(letters(column)+" ") + m.Columns.Draw(column, width-len(letters(column))-2)
		if column == m.Column {
			entry = entry.In(ui.Selected(true, false))
		}
		block[i/perRow] += entry.Fit(width).OnClick(func() tea.Cmd { m.Select(m.Row, column); return nil })
	}
	return block
}

func (t Tile) view(selected bool, pitch int) ui.Line {
	if selected {
		t.Style = ui.Reverse | ui.Bold
		t.Badge = t.Badge.In(t.Style)
	}
	badge := t.Badge
	if badge == "" && (pitch >= looseTile || len(t.Text) < tightTile) {
		badge = t.Style.Text(" ")
	}
	if pitch < looseTile && t.Brief {
		return t.Style.Text(" ") + badge + t.Style.Text(" ")
	}
	if pitch < looseTile {
		return t.Style.Textf("%*s", tightTile-badge.Width(), t.Text) + badge
	}
	if selected && t.Badge == "" {
		badge = t.Style.Text("]")
	}
	return ui.If(selected, t.Style.Text("[")).Fit(1) + t.Style.Textf("%3s", t.Text) + badge
}
