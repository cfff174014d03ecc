package compare

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/render"
	"causalmed/train/metrics"
	"causalmed/train/models"
)

// WriteJSON writes the comparison for programs.
func (c *Comparison) WriteJSON(w io.Writer) error { return render.JSON(w, c) }

// WriteText writes the comparison for people.
func (c *Comparison) WriteText(w io.Writer) error {
	d := render.NewDocument("", c.synthetic)
	s := d.Section("")
	s.Add(c.settings(), c.figures(), c.gaps(), render.List(c.Notices))
	if slices.ContainsFunc(c.Runs, func(e Entry) bool { return e.Decision != c.Runs[0].Decision }) {
		s.Add(render.Alert("Only some of these runs have a tuned decision rule, which favours them. For a fair comparison, add --decision tuned."))
	}
	return d.WriteText(w)
}

func (c *Comparison) settings() *render.Table {
	t := render.NewTable("", render.Word(""), render.Prose("Run"), render.Prose("Settings that differ"))
	for i, e := range c.Runs {
		differs := explain.Each(slices.Sorted(maps.Keys(e.Differs)), func(key string) string { return key + "=" + e.Differs[key] })
		if models.TraitsOf(e.Model).Given {
			differs = []string{"another program's scores"}
		}
		described := render.Join("; ", strings.Join(differs, ", "), render.When(e.OtherTables, "its cohort's tables differ from run 1's"))
		t.Add(strconv.Itoa(i+1), e.Run+render.When(!e.Finished, " (unfinished)"), cmp.Or(described, "none"))
	}
	return t
}

func (c *Comparison) figures() *render.Table {
	columns := metrics.Select("jaccard", "f1", "prauc", "avg_meds", "ddi_rate")
	if slices.ContainsFunc(c.Runs, func(e Entry) bool { return e.evaluation.PartlyCovered() }) {
		columns = append(columns, metrics.Select("ddi_coverage")...)
	}
	t := render.NewTable(render.Measured(c.Split, c.Patients, c.Visits), render.Word(""), render.Word("Model"), render.Word("Rule"))
	if c.Budget != nil {
		t.Caption += fmt.Sprintf(". DDI budget %g, held on validation patients", *c.Budget)
	}
	t.Columns = append(t.Columns, explain.Each(columns, func(m metrics.Column) render.Column { return render.Digits(m.Short) })...)
	for i, e := range c.Runs {
		t.Add(append([]string{strconv.Itoa(i + 1), e.Model, string(e.Decision)}, explain.Each(columns, func(m metrics.Column) string {
			if m.NeedsDDI && !e.evaluation.HasDDI {
				return "no table"
			}
			return render.Fixed(m.Of(e.evaluation.Summary), m.Decimals)
		})...)...)
	}
	return t
}

func (c *Comparison) gaps() *render.Table {
	t := render.NewTable("Jaccard, less that of run 1", render.Word(""), render.Digits("Gap"), render.Word("95% interval"), render.Word("Verdict"))
	for i, e := range c.Runs[1:] {
		interval, verdict := "one patient", "within noise"
		if e.GapLow != nil {
			interval = render.Signed(*e.GapLow, 4) + " to " + render.Signed(*e.GapHigh, 4)
			verdict = cmp.Or(render.When(*e.GapLow > 0, "better"), render.When(*e.GapHigh < 0, "worse"), verdict)
		}
		t.Add(strconv.Itoa(i+2), render.Signed(e.Gap, 4), interval, verdict)
	}
	t.Notes = []string{"The interval is a paired bootstrap of the patients. It is about these runs: another seed may differ, which `causalmed study` measures."}
	return t
}
