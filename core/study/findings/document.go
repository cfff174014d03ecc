package findings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"gonum.org/v1/plot"

	"causalmed/core/export"
	"causalmed/core/study/noise"
	"causalmed/core/study/similarity"
	"causalmed/data/safetext"
)

// document is the report in words and tables, which each format only lays out.
type document struct {
	title    string
	preface  []string
	sections []section
}

type section struct {
	name, title string
	text        []string
	tables      []table
	// figure may be nil.
	figure *figure
}

func (s section) figureFile() string { return s.name + ".svg" }

// table has a header as its first row, and labels as its first column.
type table struct {
	caption string
	rows    [][]string
}

func (t *table) add(label string, cells ...string) {
	t.rows = append(t.rows, append([]string{label}, cells...))
}

// english groups the digits of large counts.
var english = message.NewPrinter(language.English)

func (r *Report) document() document {
	d := document{title: "Studies of " + safetext.Terminal(r.Cohort.Title), preface: r.preface()}
	for _, c := range r.Comparisons {
		d.sections = append(d.sections, r.comparisonSection(c))
	}
	if r.Similarity != nil {
		d.sections = append(d.sections, r.similaritySection())
	}
	if len(r.Comparisons) > 0 {
		d.sections = append(d.sections, section{title: "Method", text: method})
	}
	return d
}

var method = []string{
	"Each run is measured on the test patients at its best validation epoch. A figure is the mean ± the standard deviation over seeds. " +
		"A model that uses no seed runs once, and has no deviation. The row called prescribed is the real prescriptions.",
	english.Sprintf("A gap is a row's mean less that of causalmed, ± the margin of its 95%% interval. The margin has two parts, added in quadrature. "+
		"The patients' part is Student's t times the standard error from a paired bootstrap, in which all runs share %d resamples of the test patients. "+
		"The seeds' part is the t interval of the gaps seed by seed.", noise.Rounds),
	"A gap is within noise when its interval includes zero. That does not show that the models are equal. " +
		"The intervals hold for this split, and are not corrected for the number of gaps. A model that recommends few drugs can have a low DDI rate for that reason alone. " +
		"The CSV file also has the gaps in F1 and PRAUC.",
}

func (r *Report) preface() []string {
	settings := "All settings are the defaults."
	if len(r.Changes) > 0 {
		settings = "Changed from the defaults: " + r.Changes.String() + "."
	}
	text := []string{
		export.Notice(r.Cohort) + ".",
		english.Sprintf("The cohort has %d patients and %d visits. %s", r.Cohort.Patients, r.Cohort.Visits, settings),
	}
	if paper := r.paper(); paper != nil {
		text = append(text, english.Sprintf("Figures marked published are quoted from Li et al. (CIKM 2024), and were not measured here. "+
			"Their %s cohort has %d patients and %d visits, against %d and %d in this one.",
			paper.Name, paper.Patients, paper.Visits, r.Cohort.Patients, r.Cohort.Visits))
	}
	if count := len(missingRuns(r.Comparisons...)); count > 0 {
		text = append(text, fmt.Sprintf("INCOMPLETE: %d of the runs did not finish. A row that lacks a run has no figures.", count))
	}
	return text
}

func (r *Report) comparisonSection(c Comparison) section {
	s := section{
		name: c.Name, title: c.Title, text: c.text(), tables: []table{r.figuresTable(c), r.gapsTable(c)},
		figure: &figure{func() []*plot.Plot { return r.gapPanels(c) }, 3*len(c.Rows)/2 + 4, c.gapsLegend()},
	}
	if c.Curves {
		s.tables = append(s.tables, c.curvesTable())
		s.figure = &figure{c.curvePanels, chartRows, fmt.Sprintf("Means over %s, with a band of one standard deviation.", c.Seeds)}
	}
	return s
}

func (c Comparison) gapsLegend() string {
	intervals := "95% intervals"
	if c.Seeds.Count == 1 {
		intervals += " for the patients alone"
	}
	return fmt.Sprintf("Gaps to %s on test patients, %s. Lines are %s, and an open circle is within noise.", c.Rows[0].Label, c.Seeds, intervals)
}

func (c Comparison) text() []string {
	var text []string
	if c.Note != "" {
		text = append(text, c.Note)
	}
	if last := len(c.Absent) - 1; last > 0 {
		text = append(text, fmt.Sprintf("%s and %s are in the paper's table, but not yet among our models.", strings.Join(c.Absent[:last], ", "), c.Absent[last]))
	}
	if c.Seeds.Count == 1 {
		text = append(text, "One seed cannot show how much seeds differ, so these intervals cover the patients alone, and no row is called better or worse.")
	}
	var rising []string
	for _, row := range c.Rows {
		if row.stillImproving() {
			rising = append(rising, row.Label)
		}
	}
	if len(rising) > 0 {
		text = append(text, "Best at the last epoch in most seeds, so more epochs may change the order: "+strings.Join(rising, ", ")+".")
	}
	var names []string
	for _, run := range missingRuns(c) {
		names = append(names, run.Name)
	}
	if len(names) > 0 {
		text = append(text, "Missing runs: "+strings.Join(names, ", ")+".")
	}
	return text
}

func (s Seeds) String() string {
	if s.Count == 1 {
		return fmt.Sprintf("seed %d", s.First)
	}
	return fmt.Sprintf("seeds %d to %d", s.First, s.First+uint64(s.Count-1))
}

func fixed(value float64, decimals int) string { return strconv.FormatFloat(value, 'f', decimals, 64) }

const (
	plusMinus = " ± "
	// indent starts the label of a row that belongs to the one above.
	indent         = "  "
	publishedLabel = indent + "published"
)

func spread(e noise.Estimate, decimals int) string {
	if math.IsNaN(e.Deviation) {
		return fixed(e.Mean, decimals)
	}
	return fixed(e.Mean, decimals) + plusMinus + fixed(e.Deviation, decimals)
}

func (r *Report) figuresTable(c Comparison) table {
	t := table{caption: "Test patients, " + c.Seeds.String()}
	addRow := func(label string, cell func(column int, m metric) string) {
		cells := make([]string, len(columns))
		for i, m := range columns {
			cells[i] = cell(i, m)
		}
		t.add(label, cells...)
	}
	addPublished := func(label string) {
		if _, found := r.published(label, 0); !found {
			return
		}
		addRow(publishedLabel, func(column int, m metric) string {
			if value, found := r.published(label, column); found {
				return fixed(value, m.decimals)
			}
			return ""
		})
	}

	addRow("Model", func(_ int, m metric) string { return m.title })
	for _, row := range c.Rows {
		addRow(row.Label, func(_ int, m metric) string {
			if reason := r.lacks(row, m); reason != "" {
				return reason
			}
			return spread(row.estimate(m.of), m.decimals)
		})
		addPublished(row.Label)
	}
	if r.paper() != nil {
		for _, label := range c.Absent {
			addRow(label, func(int, metric) string { return notRun })
			addPublished(label)
		}
	}
	if test, found := c.anyTest(); found {
		t.caption = english.Sprintf("On %d test patients, with %s", test.Patients, c.Seeds)
		addRow(prescribed, func(_ int, m metric) string {
			switch {
			case m.key != ddiRate.key:
				return ""
			case !r.Cohort.HasDDI:
				return noTable
			}
			return fixed(test.TrueDDIRate, m.decimals)
		})
	}
	return t
}

// headline are the paper's measures of accuracy and of safety.
var headline = []metric{jaccard, ddiRate}

func (r *Report) gapsTable(c Comparison) table {
	t := table{caption: "Gaps to " + c.Rows[0].Label + ", with the margins of their 95% intervals"}
	var header []string
	for _, m := range headline {
		header = append(header, m.title+" gap", "Verdict")
	}
	t.add("Model", header...)
	for _, row := range c.Rows[1:] {
		var cells []string
		for _, m := range headline {
			switch gap, verdict := r.gap(c, row, m); {
			case gap == nil:
				cells = append(cells, verdict, "")
			case math.IsInf(gap.Margin, 1):
				cells = append(cells, "one patient", verdict)
			default:
				cells = append(cells, fmt.Sprintf("%+.*f%s%.*f", m.decimals, gap.Value, plusMinus, m.decimals, gap.Margin), verdict)
			}
		}
		t.add(row.Label, cells...)
	}
	return t
}

// curvesTable shows the first epoch, and a few evenly spaced ones up to the last.
func (c Comparison) curvesTable() table {
	const steps = 5
	var labels []string
	var lines [][]noise.Estimate
	epochs := 0
	for _, curve := range curves {
		for _, row := range c.Rows {
			labels, lines = append(labels, row.Label+", "+curve.title), append(lines, row.curve(curve))
			epochs = max(epochs, len(lines[len(lines)-1]))
		}
	}
	var shown []int
	for step := range steps + 1 {
		shown = append(shown, max(1, epochs*step/steps))
	}
	shown = slices.Compact(shown)

	t := table{caption: "Mean Jaccard by epoch"}
	addRow := func(label string, cell func(epoch int) string) {
		var cells []string
		for _, epoch := range shown {
			cells = append(cells, cell(epoch))
		}
		t.add(label, cells...)
	}
	addRow("Epoch", strconv.Itoa)
	for i, line := range lines {
		addRow(labels[i], func(epoch int) string {
			if line == nil {
				return missing
			}
			return fixed(line[epoch-1].Mean, jaccard.decimals)
		})
	}
	return t
}

func percent(share float64) string { return fixed(100*share, 1) + "%" }

func binValue(bin similarity.Bin) string {
	if bin.Pairs == 0 {
		return "no pairs"
	}
	return percent(bin.Drugs)
}

func (r *Report) similaritySection() section {
	t := table{caption: "Mean similarity of the drugs of two visits, by that of their health states"}
	t.add("Health states", "Pairs of visits", "Drugs")
	pairs := r.Similarity.Undefined
	for i, bin := range r.Similarity.Bins {
		pairs += bin.Pairs
		t.add(binLabel(i), english.Sprint(bin.Pairs), binValue(bin))
		if value, stated := r.publishedSimilarity(i); stated {
			t.add(publishedLabel, "", percent(value))
		}
	}
	text := english.Sprintf("All %d pairs of visits are compared, two of one patient included. A health state is a visit's diagnoses and procedures, "+
		"and similarity is the Jaccard index. A range includes its lower end, and the last also 100%%.", pairs)
	if r.Similarity.Undefined > 0 {
		text += english.Sprintf(" %d pairs are in no range, because both visits lack a health state or both lack drugs.", r.Similarity.Undefined)
	}
	return section{
		name: "similarity", title: "Similarity of visits and of their drugs (the paper's Figure 1b)",
		text: []string{text}, tables: []table{t},
		figure: &figure{r.similarityPanels, chartRows, english.Sprintf("Jaccard indices of all %d pairs of visits.", pairs)},
	}
}
