// Package export writes a run's results: scorecards, and CSV that opens safely in a spreadsheet.
package export

import (
	"encoding/csv"
	"io"
	"strconv"

	"causalmed/core/explain"
	"causalmed/core/folder"
)

// Notice is what every export has to say about itself.
func Notice(cohort folder.CohortInfo) string {
	if cohort.Synthetic {
		return "Synthetic data. " + explain.Disclaimer
	}
	return explain.Disclaimer
}

// sheet is a CSV file. Its last column, "notice", carries the badge and the
// disclaimer in the first row, where they travel with the file and disturb no parser.
type sheet struct {
	out    *csv.Writer
	notice string
}

func newSheet(w io.Writer, cohort folder.CohortInfo, columns ...string) *sheet {
	s := &sheet{out: csv.NewWriter(w), notice: "notice"}
	s.row(columns...)
	s.notice = Notice(cohort)
	return s
}

// row writes a row. An error waits for err or close.
func (s *sheet) row(cells ...string) {
	_ = s.out.Write(append(cells, s.notice))
	s.notice = ""
}

func (s *sheet) err() error { return s.out.Error() }

func (s *sheet) close() error {
	s.out.Flush()
	return s.err()
}

// number writes the fewest digits that read back as the same value.
func number(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
