package export

import (
	"io"
	"strconv"

	"causalmed/core/folder"
)

// Curves writes a row for each finished epoch. DDI rates are empty for a cohort with no table.
func Curves(w io.Writer, cohort folder.CohortInfo, epochs []folder.Epoch) error {
	s := newSheet(w, cohort, "epoch", "seconds", "loss", "train_jaccard", "val_jaccard", "val_ddi_rate",
		"val_f1", "val_prauc", "val_avg_meds", "bce_loss", "margin_loss", "ddi_loss", "alpha", "threshold")
	for _, e := range epochs {
		ddiRate := ""
		if cohort.HasDDI {
			ddiRate = number(e.Validation.DDIRate)
		}
		_ = s.Row(strconv.Itoa(e.Number), number(e.Seconds), number(e.Loss), number(e.TrainJaccard), number(e.Validation.Jaccard), ddiRate,
			number(e.Validation.F1), number(e.Validation.PRAUC), number(e.Validation.AvgMeds),
			number(e.BCE), number(e.Margin), number(e.DDI), number(e.Alpha), number(e.Threshold))
	}
	return s.Close()
}
