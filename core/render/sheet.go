package render

import (
	"encoding/csv"
	"io"

	"causalmed/data/safetext"
)

// Sheet is a table as CSV, written row by row since it may be long. Its cells
// are inert in a spreadsheet and in a terminal. Its last column, "notice",
// carries the Notice in the first row, where it travels with the file and disturbs no parser.
type Sheet struct {
	out    *csv.Writer
	notice string
}

// NewSheet writes the header.
func NewSheet(w io.Writer, notice string, columns ...string) *Sheet {
	s := &Sheet{csv.NewWriter(w), "notice"}
	_ = s.Row(columns...)
	s.notice = notice
	return s
}

// Row writes a row, whose cells it may change. Close repeats any error.
func (s *Sheet) Row(cells ...string) error {
	for i, cell := range cells {
		cells[i] = safetext.Cell(safetext.Terminal(cell))
	}
	cells, s.notice = append(cells, s.notice), ""
	return s.out.Write(cells)
}

// Close writes what is left.
func (s *Sheet) Close() error {
	s.out.Flush()
	return s.out.Error()
}
