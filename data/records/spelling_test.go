package records_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data"
	"causalmed/data/internal/fixture"
	"causalmed/data/records"
)

const eventsHeader = "patient,visit,time,kind,code\n"

func TestCodesAreOneInAnyLetterCase(t *testing.T) {
	files := fixture.Files{"events.csv": eventsHeader + "1,1,1,diagnosis,h33z0\n1,1,1,diagnosis,H33Z0\n2,1,1,diagnosis,h33z0\n"}
	cohort, notices, err := records.Read(files.Write(t))
	require.NoError(t, err)
	assert.Equal(t, []string{"H33Z0"}, cohort.Vocab[data.Diagnosis].Codes)
	for _, patient := range cohort.Patients {
		assert.Equal(t, []int32{0}, patient.Visits[0].Codes[data.Diagnosis])
	}
	assert.Contains(t, notices[0], "H33Z0 = h33z0")

	files["names.csv.txt"] = "kind,code,name\ndiagnosis,h33z0,One thing\ndiagnosis,H33Z0,Another\n"
	cohort, _, err = records.Read(files.Write(t))
	require.NoError(t, err)
	assert.Equal(t, []string{"Another", "One thing"}, cohort.Vocab[data.Diagnosis].Names)
}

func TestDoubtfulSpellings(t *testing.T) {
	for rows, want := range map[string]string{
		"p1,1,1,diagnosis,A\nP1,1,1,medication,B\n": "look like one visit",
		"1,v,1,diagnosis,A\n1,V,1,medication,B\n":   "look like one visit",
		"1,1,1,diagnosis,A\n1.0,1,1,medication,B\n": "look like one visit",
		"1,1,1,diagnosis,A\n1,1,1,medication,NA\n":  `line 3: "NA" stands for a missing`,
	} {
		_, _, err := records.Read(fixture.Files{"events.csv": eventsHeader + rows}.Write(t))
		assert.ErrorContains(t, err, want)
	}
	for rows, want := range map[string]string{
		"a,1,1,diagnosis,A\nA,1,1,diagnosis,A\n":                       "count as different patients",
		"1,1,1,diagnosis,A\n1,1,1,diagnosis,B\n2,1,1,diagnosis,A; B\n": "look like lists",
	} {
		cohort, notices, err := records.Read(fixture.Files{"events.csv": eventsHeader + rows}.Write(t))
		require.NoError(t, err)
		assert.Len(t, cohort.Patients, 2)
		assert.Contains(t, notices[0], want)
	}
}
