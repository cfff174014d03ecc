package training

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/core/folder"
	"causalmed/core/render"
	"causalmed/train/metrics"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

// stage shows how far a run has got, and when it will be done.
func stage(status folder.Status, width int) ui.Line {
	var best ui.Line
	if epoch, found := session.BestEpoch(status); found {
		best = ui.Bold.Textf("★ best epoch %d", epoch.Number) + ui.Textf(", validation Jaccard %.3f", epoch.Validation.Jaccard)
	}
	if status.State == folder.Finished {
		seconds := 0.0
		for _, epoch := range status.Epochs {
			seconds += epoch.Seconds
		}
		took := render.Duration(time.Duration(seconds * float64(time.Second)))
		return ui.Facts(ui.Textf("Trained for %s in %s", render.Count(len(status.Epochs), "epoch"), took), best)
	}

	var stages []ui.Line
	for _, stage := range []folder.Stage{folder.Discovery, folder.Estimation, folder.Training, folder.Testing} {
		if stage == status.Stage {
			stages = append(stages, (ui.Accent|ui.Bold).Textf("[%s]", stage))
		} else if stage != folder.Testing {
			stages = append(stages, ui.Muted.Text(stage.String()))
		}
	}
	share := float64(status.Done) / float64(max(status.Total, 1))
	line := ui.Between("  ",
		ui.Between(ui.Muted.Text(" ▸ "), stages...),
		ui.Progress(share, min(width/4, 29)),
		ui.Text(render.TimeLeft(status.Remaining)))
	if line.Width()+best.Width()+2 <= width {
		return ui.Spread(line, best, width)
	}
	return ui.Spread(line, ui.If(status.Best > 0, ui.Bold.Textf("★ %d", status.Best)), width)
}

var figureColumns = []ui.Column{
	{Title: "Jaccard", Width: 7, Grow: 3, Right: true},
	{Title: "F1", Width: 6, Grow: 3, Right: true},
	{Title: "PRAUC", Width: 6, Grow: 3, Right: true},
	{Title: "DDI rate", Width: 8, Grow: 3, Right: true},
	{Title: "real DDI", Width: 8, Grow: 3, Right: true},
	{Title: "drugs", Width: 5, Grow: 3, Right: true},
}

// figures returns a cell for each of figureColumns.
func figures(s metrics.Summary, hasDDI bool, style ui.Style) []ui.Line {
	cells := []ui.Line{style.Textf("%.3f", s.Jaccard), style.Textf("%.3f", s.F1), style.Textf("%.3f", s.PRAUC)}
	for _, rate := range []float64{s.DDIRate, s.TrueDDIRate} {
		if hasDDI {
			cells = append(cells, style.Textf("%.3f", rate))
		} else {
			cells = append(cells, ui.Muted.Text("no table"))
		}
	}
	return append(cells, style.Textf("%.1f", s.AvgMeds))
}

// testTable gives the figures of the test patients, and their deviation over the bootstrap.
func testTable(test *folder.Evaluation, width int) ui.Block {
	table := ui.NewTable(width, append([]ui.Column{{Width: 21}}, figureColumns...)...)
	row := func(label string, cells []ui.Line) ui.Line {
		return table.Row(append([]ui.Line{ui.Text(label)}, cells...)...)
	}
	return ui.Block{
		table.Header(),
		row(render.Count(test.Patients, "test patient"), figures(test.Summary, test.HasDDI, ui.Bold)),
		row("bootstrap deviation", figures(test.Bootstrap.Deviation, test.HasDDI, ui.Plain)),
	}
}

// runTable is the legend of overlaid runs, with the test figures of those that have finished.
func runTable(s *session.Session, size ui.Size) ui.Block {
	name := func(w *session.Watched) string { return session.Name(w.Listing) }
	cursor := slices.Index(s.Open, s.Explored)
	columns := []ui.Column{{Width: 3}, ui.Flexible("run", 14, ui.Widest(s.Open, name)), {Title: "★ val.", Width: 6, Right: true}}
	for _, column := range figureColumns {
		column.Grow = max(size.Width-100, 0) / 20 // a long name comes first
		columns = append(columns, column)
	}
	columns[3].Title, columns[3].Width = "test Jac.", 9
	table := ui.NewTable(size.Width, columns...)

	block := ui.Block{table.Header()}
	from, to := ui.Window(len(s.Open), cursor, size.Height-1)
	for _, w := range s.Open[from:to] {
		pen, _ := penOf(s.Open, w, s.Explored)
		best, found := session.BestEpoch(w.Status)
		cells := []ui.Line{
			ui.Pointer(w == s.Explored) + pen.mark(), ui.Selected(w == s.Explored, true).Text(name(w)),
			ui.If(found, ui.Textf("%.3f", best.Validation.Jaccard)),
		}
		row := table.Row(cells...) + "  " + session.Progress(w.Listing)
		if test := w.Status.Test; test != nil {
			row = table.Row(append(cells, figures(test.Summary, test.HasDDI, ui.Plain)...)...)
		}
		block = append(block, row.OnClick(func() tea.Cmd { s.Explore(w); return nil }))
	}
	return block
}
