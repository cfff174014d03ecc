package teaching

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data"
	"causalmed/data/records"
	"causalmed/data/reference"
	"causalmed/data/table"
)

func generate(t *testing.T, patients int, seed uint64) *data.Cohort {
	t.Helper()
	cohort, err := Generate(patients, seed)
	require.NoError(t, err)
	return cohort
}

func find(t *testing.T, cohort *data.Cohort, kind data.Kind, text string) data.Code {
	t.Helper()
	index, found := cohort.Vocab[kind].Find(text)
	require.True(t, found, text)
	return data.Code{Kind: kind, Index: index}
}

// share is the share of the visits that pass a filter which have a code.
func share(cohort *data.Cohort, code data.Code, among func(*data.Visit) bool) float64 {
	var with, all float64
	for _, patient := range cohort.Patients {
		for _, visit := range patient.Visits {
			if among(&visit) {
				all++
				if visit.Has(code) {
					with++
				}
			}
		}
	}
	return with / all
}

func TestSeedDecidesTheCohort(t *testing.T) {
	assert.Equal(t, generate(t, 100, 7), generate(t, 100, 7))
	assert.NotEqual(t, generate(t, 100, 7).Patients, generate(t, 100, 8).Patients)
}

func TestAbsurdSizesAreRefused(t *testing.T) {
	for _, patients := range []int{-1, 0, 3, MaxPatients + 1} {
		_, err := Generate(patients, 1)
		assert.ErrorContains(t, err, "choose from 4 to 200000")
	}
}

func TestBleedingCaseIsATestPatientAtAnySize(t *testing.T) {
	for _, patients := range []int{4, 5, 6, 7, 8, 50, DefaultPatients} {
		cohort, err := generate(t, patients, DefaultSeed).Split(data.SplitRule{By: data.ByOrder})
		require.NoError(t, err)
		require.Len(t, cohort.Patients, patients)

		patient := cohort.Patients[2*patients/3]
		assert.Equal(t, data.Test, patient.Split)
		require.Len(t, patient.Visits, 3)
		bleed := patient.Visits[1]
		assert.Equal(t, &data.VisitID{Patient: patient.ID, Visit: bleed.ID}, cohort.About.Featured)
		assert.True(t, bleed.Has(find(t, cohort, data.Diagnosis, "555.9")))
		assert.True(t, bleed.Has(find(t, cohort, data.Diagnosis, "578.9")))
		assert.True(t, bleed.Has(find(t, cohort, data.Procedure, "45.13")))
		assert.NotEmpty(t, cohort.DDI.Among(bleed.Codes[data.Medication]))
	}
}

func TestDefaultCohortUsesAllOfTheTables(t *testing.T) {
	w, err := loadWorld(tables)
	require.NoError(t, err)
	cohort := generate(t, DefaultPatients, DefaultSeed)
	edges := 0
	for _, code := range w.codes {
		assert.Equal(t, code.name, cohort.Name(find(t, cohort, code.Kind, code.Code)))
		edges += len(code.causes)
	}
	assert.Len(t, cohort.Truth, edges)
	assert.Len(t, cohort.DDI.Pairs, len(w.interactions))
	assert.NotContains(t, cohort.DDI.Covered, false)

	stats := cohort.Stats()
	assert.InDelta(t, 2.4, stats.AvgVisits, 0.15)
	assert.InDelta(t, 0.08, *stats.TrueDDIRate, 0.01)
}

func TestBleedingOnlyTravelsWithItsDrugs(t *testing.T) {
	cohort := generate(t, 10_000, DefaultSeed)
	bleeding := find(t, cohort, data.Diagnosis, "578.9")
	enteritis := find(t, cohort, data.Diagnosis, "555.9")
	drug := find(t, cohort, data.Medication, "A07E")
	difference := func(among func(*data.Visit) bool) float64 {
		return share(cohort, drug, func(v *data.Visit) bool { return among(v) && v.Has(bleeding) }) -
			share(cohort, drug, func(v *data.Visit) bool { return among(v) && !v.Has(bleeding) })
	}
	assert.Greater(t, difference(func(*data.Visit) bool { return true }), 0.3)
	assert.InDelta(t, 0, difference(func(v *data.Visit) bool { return v.Has(enteritis) }), 0.04)
	assert.InDelta(t, 0, difference(func(v *data.Visit) bool { return !v.Has(enteritis) }), 0.04)
}

func TestChronicDiseasePersistsAndAcuteDoesNot(t *testing.T) {
	cohort := generate(t, DefaultPatients, DefaultSeed)
	recurs := func(text string) float64 {
		code := find(t, cohort, data.Diagnosis, text)
		var before, again float64
		for _, patient := range cohort.Patients {
			for i, visit := range patient.Visits[1:] {
				if patient.Visits[i].Has(code) {
					before++
					if visit.Has(code) {
						again++
					}
				}
			}
		}
		return again / before
	}
	assert.Greater(t, recurs("401.9"), 0.8, "hypertension")
	assert.Less(t, recurs("486"), 0.2, "pneumonia")
}

func TestChance(t *testing.T) {
	c := code{rate: 0.1, causes: []cause{{0, 0.5}, {1, 0.2}, {2, -0.75}}}
	assert.InDelta(t, 0.1, c.chance([]bool{false, false, false}), 1e-12)
	assert.InDelta(t, 1-0.9*0.5*0.8, c.chance([]bool{true, true, false}), 1e-12)
	assert.InDelta(t, (1-0.9*0.5)*0.25, c.chance([]bool{true, false, true}), 1e-12)
}

func TestMistakesInTheTablesAreNamed(t *testing.T) {
	for _, c := range []struct{ file, row, want string }{
		{"codes.csv", "diagnosis,1,Smoking,0,0", `two codes are named "Smoking"`},
		{"codes.csv", "diagnosis,1,New,1.5,0", `"1.5" is not a number from 0 to 1`},
		{"codes.csv", "diagnosis,1,New", "wrong number of fields"},
		{"causes.csv", "Smokng,Gout,0.1", `nothing named "Smokng"`},
		{"causes.csv", "Gout,Smoking,0.1", "must stand above its effect"},
		{"interactions.csv", "Gout,Iron,why", "only drugs interact"},
		{"case.csv", "9,Gout", "numbered in order"},
	} {
		edited := fstest.MapFS{}
		paths, err := fs.Glob(tables, "tables/*")
		require.NoError(t, err)
		for _, path := range paths {
			content, err := tables.ReadFile(path)
			require.NoError(t, err)
			edited[path] = &fstest.MapFile{Data: content}
		}
		file := edited["tables/"+c.file]
		file.Data = append(file.Data, c.row...)

		_, err = loadWorld(edited)
		assert.ErrorContains(t, err, c.file)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestCodesAreReal(t *testing.T) {
	known := map[records.Term]bool{}
	for _, dictionary := range []struct {
		kind         data.Kind
		path, column string
	}{
		{data.Diagnosis, "data/mimic-iii-demo/D_ICD_DIAGNOSES.csv", "icd9_code"},
		{data.Procedure, "data/mimic-iii-demo/D_ICD_PROCEDURES.csv", "icd9_code"},
		{data.Medication, "data/drugs/atc-names.csv", "code"},
	} {
		require.NoError(t, table.Scan(reference.Path(t, dictionary.path), table.Required(dictionary.column), func(row []string) error {
			known[records.Term{Kind: dictionary.kind, Code: strings.Clone(row[0])}] = true
			return nil
		}))
	}
	w, err := loadWorld(tables)
	require.NoError(t, err)
	for _, code := range w.codes {
		assert.True(t, known[records.Term{Kind: code.Kind, Code: strings.ReplaceAll(code.Code, ".", "")}], code.Term)
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, patients := range []int{DefaultPatients, MaxPatients} {
		b.Run(fmt.Sprint(patients), func(b *testing.B) {
			for b.Loop() {
				_, err := Generate(patients, DefaultSeed)
				require.NoError(b, err)
			}
		})
	}
}

func ExampleGenerate() {
	cohort, _ := Generate(DefaultPatients, DefaultSeed)
	fmt.Println(len(cohort.Patients), "patients; the bleeding case is", cohort.About.Featured.Patient)
	// Output: 2000 patients; the bleeding case is 1334
}
