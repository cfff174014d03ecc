package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"causalmed/core/folder"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data/safetext"
	"causalmed/train/metrics"
)

// Scorecard is an evaluation with what is needed to read it.
type Scorecard struct {
	Manifest folder.Manifest
	// Split is as the user named it.
	Split      string
	Budget     *float64
	Evaluation *folder.Evaluation
	// TradeOff may be nil.
	TradeOff *query.TradeOff
}

// summaryJSON writes the DDI rates of a cohort with no table as null, never as 0.
type summaryJSON struct {
	metrics.Summary
	DDIRate     *float64 `json:"ddi_rate"`
	TrueDDIRate *float64 `json:"true_ddi_rate"`
}

func (s Scorecard) summary(summary metrics.Summary) summaryJSON {
	if !s.Evaluation.HasDDI {
		return summaryJSON{Summary: summary}
	}
	return summaryJSON{summary, &summary.DDIRate, &summary.TrueDDIRate}
}

// WriteJSON writes the scorecard for programs.
func (s Scorecard) WriteJSON(w io.Writer) error {
	type bootstrapJSON struct {
		Mean      summaryJSON `json:"mean"`
		Deviation summaryJSON `json:"deviation"`
	}
	e, encoder := s.Evaluation, json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		summaryJSON
		Model       string              `json:"model"`
		Epoch       int                 `json:"epoch"`
		Finished    bool                `json:"finished"`
		Split       string              `json:"split"`
		Patients    int                 `json:"patients"`
		Visits      int                 `json:"visits"`
		Threshold   float64             `json:"threshold"`
		Budget      *float64            `json:"ddi_budget"`
		Price       float64             `json:"ddi_price"`
		Bootstrap   bootstrapJSON       `json:"bootstrap"`
		Calibration metrics.Calibration `json:"calibration"`
		TradeOff    *query.TradeOff     `json:"trade_off,omitempty"`
		Synthetic   bool                `json:"synthetic"`
		Notice      string              `json:"notice"`
	}{
		s.summary(e.Summary), s.Manifest.Settings.Model, s.Manifest.Best.Number, s.Manifest.Test != nil,
		s.Split, e.Patients, e.Visits, e.Policy.Threshold, s.Budget, e.Policy.Price,
		bootstrapJSON{s.summary(e.Bootstrap.Mean), s.summary(e.Bootstrap.Deviation)}, e.Calibration, s.TradeOff,
		s.Manifest.Cohort.Synthetic, render.Notice(s.Manifest.Cohort.Synthetic),
	})
}

// WriteText writes the whole scorecard for people.
func (s Scorecard) WriteText(w io.Writer) error {
	return s.write(w, s.metrics, s.calibration, s.tradeOff)
}

// WriteBrief writes only the metrics.
func (s Scorecard) WriteBrief(w io.Writer) error { return s.write(w, s.metrics) }

func (s Scorecard) write(w io.Writer, sections ...func(io.Writer)) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, section := range sections {
		section(table)
	}
	_ = table.Flush() // a Builder cannot fail
	_, err := fmt.Fprintf(w, "%s\n%s.\n", &text, render.Notice(s.Manifest.Cohort.Synthetic))
	return err
}

func (s Scorecard) metrics(w io.Writer) {
	e := s.Evaluation
	fmt.Fprintf(w, "%s on %s, epoch %d, threshold %.2f\n", s.Manifest.Settings.Model, safetext.Terminal(s.Manifest.Cohort.Title), s.Manifest.Best.Number, e.Policy.Threshold)
	if s.Budget != nil {
		fmt.Fprintf(w, "DDI budget %g, held on validation patients by a price of %.4f per pair\n", *s.Budget, e.Policy.Price)
	}
	fmt.Fprintf(w, "Split: %s. Patients: %d. Visits: %d\n\n\tValue\tBootstrap\n", s.Split, e.Patients, e.Visits)
	for _, row := range []struct {
		name     string
		needsDDI bool
		of       func(metrics.Summary) float64
	}{
		{"Jaccard", false, func(m metrics.Summary) float64 { return m.Jaccard }},
		{"F1", false, func(m metrics.Summary) float64 { return m.F1 }},
		{"PRAUC", false, func(m metrics.Summary) float64 { return m.PRAUC }},
		{"Drugs per visit", false, func(m metrics.Summary) float64 { return m.AvgMeds }},
		{"DDI rate", true, func(m metrics.Summary) float64 { return m.DDIRate }},
		{"DDI rate, real prescriptions", true, func(m metrics.Summary) float64 { return m.TrueDDIRate }},
	} {
		if row.needsDDI && !e.HasDDI {
			fmt.Fprintf(w, "%s\tno table\n", row.name)
			continue
		}
		fmt.Fprintf(w, "%s\t%.4f\t%.4f ± %.4f\n", row.name, row.of(e.Summary), row.of(e.Bootstrap.Mean), row.of(e.Bootstrap.Deviation))
	}
	fmt.Fprint(w, "\nBootstrap: the mean ± deviation of the paper's ten draws of 80% of the patients.\n")
	if e.AvgMeds < 1 {
		fmt.Fprint(w, "Few scores reach the threshold. Train for more epochs, or try causalmed-plus,\nwhich chooses its own.\n")
	}
}

func (s Scorecard) calibration(w io.Writer) {
	c := s.Evaluation.Calibration
	fmt.Fprintf(w, "\nCalibration: expected error %.4f, Brier score %.4f\n\nScores\tPairs\tMean score\tPrescribed\n", c.ECE, c.Brier)
	for _, bin := range c.Bins {
		fmt.Fprintf(w, "%.1f to %.1f\t%d\t%.3f\t%.3f\n", bin.Low, bin.High, bin.Count, bin.Score, bin.Observed)
	}
}

func (s Scorecard) tradeOff(w io.Writer) {
	if s.TradeOff == nil {
		return
	}
	fmt.Fprint(w, "\nDDI budget\tDDI rate\tJaccard\tDrugs per visit\n")
	row := func(label string, point query.TradeOffPoint) {
		fmt.Fprintf(w, "%s\t%.4f\t%.4f\t%.1f\n", label, point.DDIRate, point.Jaccard, point.AvgMeds)
	}
	for _, point := range s.TradeOff.Points {
		row(fmt.Sprintf("%.2f", point.Budget), point)
	}
	row("none", s.TradeOff.Unbudgeted)
	fmt.Fprintf(w, "real prescriptions\t%.4f\t1\n", s.TradeOff.TrueDDIRate)
}
