package causal_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/causal"
	"causalmed/causal/planted"
	"causalmed/data"
	"causalmed/data/records"
)

// sample builds small cohorts in which every patient is a training patient. A
// code's first letter gives its kind: d, p or m.
type sample struct {
	events   []records.Event
	patients int
	random   *rand.Rand
}

func newRecords() *sample { return &sample{random: rand.New(rand.NewPCG(1, 2))} }

func kindOf(code string) data.Kind { return data.Kind(strings.IndexByte("dpm", code[0])) }

// chance is true with a probability.
func (r *sample) chance(probability float64) bool { return r.random.Float64() < probability }

// given is true with one probability when a cause is present, else with another.
func (r *sample) given(cause bool, with, without float64) bool {
	if cause {
		return r.chance(with)
	}
	return r.chance(without)
}

// codes says which codes a visit has.
type codes map[string]bool

// patient adds a patient with these visits. Unless they say otherwise, each also has
// the constant codes "d-all" and "m-all".
func (r *sample) patient(stratum string, visits ...codes) {
	r.patients++
	for i, visit := range visits {
		event := records.Event{Patient: strconv.Itoa(r.patients), Visit: strconv.Itoa(i), Time: strconv.Itoa(i), Stratum: stratum}
		visit["d-all"] = true
		if _, said := visit["m-all"]; !said {
			visit["m-all"] = true
		}
		for code, present := range visit {
			if present {
				event.Kind, event.Code = kindOf(code), code
				r.events = append(r.events, event)
			}
		}
	}
}

type testCohort struct{ *data.Cohort }

func (r *sample) build(tb testing.TB) testCohort {
	tb.Helper()
	builder := records.NewBuilder()
	for _, event := range r.events {
		require.NoError(tb, builder.Add(event))
	}
	cohort, err := builder.Build()
	require.NoError(tb, err)
	return testCohort{cohort}
}

func (c testCohort) code(text string) data.Code {
	index, found := c.Vocab[kindOf(text)].Find(text)
	if !found {
		panic("no code " + text)
	}
	return data.Code{Kind: kindOf(text), Index: index}
}

// fullVisit returns a visit that has every code of a cohort.
func fullVisit(cohort *data.Cohort) *data.Visit {
	visit := new(data.Visit)
	for kind, vocab := range cohort.Vocab {
		for index := range vocab.Codes {
			visit.Codes[kind] = append(visit.Codes[kind], int32(index))
		}
	}
	return visit
}

// denseCohort has so many codes, half of them drugs, which all follow an unrecorded
// severity. No set of them explains the others away, so their graph is dense.
func denseCohort(tb testing.TB, size, patients int) *data.Cohort {
	tb.Helper()
	r := newRecords()
	for range patients {
		severity, visit := r.random.Float64(), codes{}
		for i := range size - 1 {
			visit["md"[i%2:][:1]+strconv.Itoa(i)] = r.chance(severity * severity)
		}
		r.patient("", visit)
	}
	return r.build(tb).Cohort
}

// smallShape is a planted cohort that is mined in a fraction of a second.
func smallShape() planted.Shape {
	return planted.Shape{Patients: 600, Codes: [data.NumKinds]int{300, 150, 30}, Seed: 1}
}

func plantedCohort(tb testing.TB, shape planted.Shape) *data.Cohort {
	tb.Helper()
	cohort, err := planted.Generate(shape)
	require.NoError(tb, err)
	cohort, err = cohort.Split(data.SplitRule{By: data.ByOrder})
	require.NoError(tb, err)
	return cohort
}

func codesOf(visit *data.Visit) []data.Code {
	var all []data.Code
	for _, kind := range data.Kinds {
		for _, index := range visit.Codes[kind] {
			all = append(all, data.Code{Kind: kind, Index: index})
		}
	}
	return all
}

// confoundedBySite has a diagnosis, a procedure and a drug that are independent at
// each site, and all commoner at every other site. The sites may go unrecorded.
func confoundedBySite(tb testing.TB, sites int, recorded bool) testCohort {
	tb.Helper()
	r := newRecords()
	for i := range 4000 {
		stratum, busy := "", i%2 == 0
		if recorded {
			stratum = strconv.Itoa(i % sites)
		}
		r.patient(stratum, codes{"d": r.given(busy, 0.6, 0.1), "p": r.given(busy, 0.6, 0.1), "m": r.given(busy, 0.6, 0.1)})
	}
	return r.build(tb)
}

func withoutEvidenceRule() causal.Settings {
	settings := causal.DefaultSettings()
	settings.Discovery.MinTogether = 0
	return settings
}

func byVisit(counts *causal.Counts) causal.Search {
	return causal.Restore(nil, func() *causal.Counts { return counts })
}
