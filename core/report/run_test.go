package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/runtest"
	"causalmed/data"
	"causalmed/data/records"
	"causalmed/data/reference"
	"causalmed/data/teaching"
)

// The default cohort has to teach, so this test holds its tables to the lesson.
func TestReportOfTheBleedingCase(t *testing.T) {
	cohort := runtest.Cohort(t, teaching.DefaultPatients)
	r := runtest.Trained(t, cohort, runtest.Settings("causalmed"))
	q, err := query.Locate(r, cohort.About.Featured.Patient, cohort.About.Featured.Visit)
	require.NoError(t, err)
	e, err := explain.Visit(r, q)
	require.NoError(t, err)
	requireNoOverlap(t, e)

	roles := map[string]causal.Role{}
	for _, node := range e.Nodes[data.Diagnosis] {
		roles[node.Code] = node.Role
	}
	assert.Subset(t, roles, map[string]causal.Role{"555.9": causal.Causal, "578.9": causal.Middle, "285.1": causal.Effect, "401.9": causal.Independent})
	text := flowed(t, e)
	assert.Contains(t, text, "Regional enteritis → Gastrointestinal bleeding true")
	assert.Regexp(t, `Hypertension independent \S+ independent \S+ causal`, text)
	assert.Contains(t, text, "Opioids Sedatives both Together they slow breathing")
	assert.Regexp(t, `Gastrointestinal bleeding</td><td[^>]*>Bowel anti-inflammatories</td>(<td[^>]*>[^<]*</td>){3}<td[^>]*>Regional enteritis`,
		written(t, e, HTML), "adjusting for the enteritis removes the association")

	endoscopy := filter(causes(e), func(n *explain.Node) bool { return n.Code == "45.13" })[0]
	q.Edits = []query.Edit{{Code: endoscopy.ID, Remove: true}}
	e, err = explain.Visit(r, q)
	require.NoError(t, err)
	for _, format := range []Format{Text, DOT, SVG, HTML} {
		assert.Contains(t, written(t, e, format), "What-if: without Small-bowel endoscopy.")
	}
	assert.Contains(t, written(t, e, JSON), `"what_if"`)
	assert.Contains(t, flowed(t, e), "drug lost Sedatives")
	assert.Contains(t, flowed(t, e), "lost edge Gastrointestinal bleeding → Small-bowel endoscopy")
}

func TestRealVisitsFitTheirPages(t *testing.T) {
	for _, name := range []string{"eicu-demo", "mimic-iv-demo"} {
		cohort, _, err := records.Read(reference.Path(t, "data/cohorts/"+name))
		require.NoError(t, err)
		r := runtest.Trained(t, cohort, runtest.Settings("causalmed"))
		for _, row := range filter(query.Rows(r), func(row query.Row) bool { return row.Split == data.Test }) {
			e, err := explain.Visit(r, row.Query)
			require.NoError(t, err)
			requireNoOverlap(t, e)
			for line := range strings.SplitSeq(written(t, e, Text), "\n") {
				require.LessOrEqual(t, columns(line), float64(textWidth), line)
			}
		}
	}
}
