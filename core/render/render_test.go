package render_test

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"

	"causalmed/core/render"
)

func ExampleDocument() {
	doc := render.Document{Title: "Scores", Width: 30}
	table := render.NewTable("By drug", render.Prose("Drug"), render.Digits("Score"), render.Word("Unused"))
	table.Add("Drugs for peptic ulcer and reflux", "0.91")
	table.Add("published", "0.5").Indented = true
	doc.Section("").Add(table, render.Note(""), render.Alert("Not for clinical use"))
	fmt.Printf("%s", doc.Text())
	// Output:
	// Scores
	// ══════
	//
	// By drug
	// Drug                     Score
	// -----------------------  -----
	// Drugs for peptic ulcer    0.91
	//  and reflux
	//   published                0.5
	//
	// !! Not for clinical use
}

const hostile = "<b>|*\\input{x}&\x1b"

func TestUsersTextStaysTextInEveryPlaceOfEveryFormat(t *testing.T) {
	doc := render.Document{Title: hostile, Badge: hostile, Footer: hostile}
	table := render.NewTable(hostile, render.Prose(hostile))
	table.Add(hostile)
	table.Notes = []string{hostile}
	doc.Section(hostile).Add(render.Paragraph(hostile), render.Note(hostile), render.Alert(hostile), render.List{hostile}, table)
	const places = 12
	assert.Equal(t, places, strings.Count(string(doc.Text()), `<b>|*\input{x}&\x1b`))
	assert.Equal(t, places, strings.Count(string(doc.Markdown()), `\<b\>\|\*\\input{x}\&\\x1b`))
	assert.Equal(t, places, strings.Count(string(doc.LaTeX()), `<b>|{*}\textbackslash{}input\{x\}\&\textbackslash{}x1b`))
	assert.Equal(t, places+2, strings.Count(string(doc.HTML()), `&lt;b&gt;|*\input{x}&amp;\x1b`), "the titles stand twice")
}

func TestMarkupKeepsNumbersAndOpenings(t *testing.T) {
	var doc render.Document
	doc.Section("").Say("1. - a", "-0.5 ± 0.1 in 2-3")
	assert.Equal(t, "1\\. - a\n\n-0.5 ± 0.1 in 2-3\n", string(doc.Markdown()))
	assert.Contains(t, string(doc.LaTeX()), `$-$0.5 $\pm$ 0.1 in 2-3`)
}

func TestASheetIsInertAndCarriesItsNoticeOnce(t *testing.T) {
	var out strings.Builder
	sheet := render.NewSheet(&out, "mind", "a", "b")
	require.NoError(t, sheet.Row("=1+1", "-0.5"))
	require.NoError(t, sheet.Row("\x1b[2J", "x,y"))
	require.NoError(t, sheet.Close())
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"a", "b", "notice"}, {"'=1+1", "-0.5", "mind"}, {`\x1b[2J`, "x,y", ""}}, rows)
}

func TestAChartIsValidXMLAtItsPrintedSize(t *testing.T) {
	var svg struct {
		Width string   `xml:"width,attr"`
		Title string   `xml:"title"`
		Texts []string `xml:"g>text"`
	}
	chart := render.Chart(hostile, 10, []*plot.Plot{render.NewPlot("", "Epoch", "")}, "a note")
	require.NoError(t, xml.Unmarshal(chart.SVG(), &svg))
	assert.Equal(t, []string{"504pt", render.Plain(hostile)}, []string{svg.Width, svg.Title})
	assert.Subset(t, svg.Texts, []string{"Epoch", "a note", render.Plain(hostile)})
}

func TestWrap(t *testing.T) {
	assert.Equal(t, []string{"one two", "three"}, render.Wrap("one two three", 7, render.Columns))
	assert.Equal(t, []string{"出血", "性休", "克"}, render.Wrap("出血性休克", 5, render.Columns))
	assert.Equal(t, []string{""}, render.Wrap("", 5, render.Columns))
	assert.Equal(t, []string{"abc-", "def…"}, render.Clip("abcdefghij", 4, 2, render.Columns))
}

func TestNumbers(t *testing.T) {
	for got, want := range map[string]string{
		render.Points(-0.004): "0", render.Points(0.41): "+41", render.Hundredths(-0.001): "0.00", render.Signed(-0.126, 2): "-0.13",
		render.Percent(0.998): ">99%", render.Percent(0.001): "<1%", render.Percent(1): "100%", render.Coverage(1): "",
		render.Count(1234567, "visit"): "1,234,567 visits", render.TimeLeft(61 * time.Second): "1 min 01 s left",
	} {
		assert.Equal(t, want, got)
	}
}

func TestALongLaTeXTableIsCutIntoPagesAndLosesNoRow(t *testing.T) {
	table, d := render.NewTable("Long", render.Prose("Name")), new(render.Document)
	for range 100 {
		table.Add("a row")
	}
	d.Section("").Add(table)
	written := string(d.LaTeX())
	assert.Equal(t, 3, strings.Count(written, `\toprule`))
	assert.Equal(t, 100, strings.Count(written, "a row"))
}
