// Package export writes a run's results: scorecards, and CSV that opens safely in a spreadsheet.
package export

import (
	"io"
	"strconv"

	"causalmed/core/folder"
	"causalmed/core/render"
)

func newSheet(w io.Writer, cohort folder.CohortInfo, columns ...string) *render.Sheet {
	return render.NewSheet(w, render.Notice(cohort.Synthetic), columns...)
}

// number writes the fewest digits that read back as the same value.
func number(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
