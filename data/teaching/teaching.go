// Package teaching generates the built-in teaching cohort: synthetic patients
// drawn from a known causal graph of textbook diseases, procedures and drugs.
//
// The graph is in the CSV files under tables/. They are model-written and
// simplified, and are not for clinical use.
package teaching

import (
	"cmp"
	"embed"
	"fmt"
	"math/rand/v2"
	"strconv"

	"causalmed/data"
	"causalmed/data/records"
)

// The cohort that the program uses when it is given no data.
const (
	DefaultPatients = 2000
	DefaultSeed     = 1
)

// MaxPatients is over three times the paper's MIMIC-IV.
const MaxPatients = 200_000

const (
	minPatients   = 4 // the fewest that can be split
	bleedingVisit = "2"
)

//go:embed tables
var tables embed.FS

// Generate draws a cohort with its names, interaction table, true graph and the
// field's split. Its first test patient is the scripted gastric-bleeding case,
// and About.Featured is the visit with the bleed.
func Generate(patients int, seed uint64) (*data.Cohort, error) {
	if patients < minPatients || patients > MaxPatients {
		return nil, fmt.Errorf("cannot generate %d patients: choose from %d to %d", patients, minPatients, MaxPatients)
	}
	w, err := loadWorld(tables)
	if err != nil {
		return nil, err
	}
	scripted := 2*patients/3 + 1
	builder := records.NewBuilder()
	builder.About = data.About{
		Title:     "teaching cohort",
		Synthetic: true,
		Source:    "simulate",
		Featured:  &data.VisitID{Patient: strconv.Itoa(scripted), Visit: bleedingVisit},
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i, split := range data.SplitsInOrder(patients) {
		patient, visits := i+1, w.script
		if patient != scripted {
			visits = w.drawPatient(random)
		}
		if err := cmp.Or(w.record(builder, strconv.Itoa(patient), visits), builder.Assign(strconv.Itoa(patient), split)); err != nil {
			return nil, err
		}
	}
	w.describe(builder)
	return builder.Build()
}

func (w *world) record(builder *records.Builder, patient string, visits [][]int) error {
	for i, visit := range visits {
		rank := strconv.Itoa(i + 1)
		for _, position := range visit {
			code := &w.codes[position]
			if err := builder.Add(records.Event{Patient: patient, Visit: rank, Time: rank, Kind: code.Kind, Code: code.Code}); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe adds the names, the true graph and the interaction table.
func (w *world) describe(builder *records.Builder) {
	for _, code := range w.codes {
		builder.Name(code.Kind, code.Code, code.name)
		if code.Kind == data.Medication {
			builder.Cover(code.Code)
		}
		for _, cause := range code.causes {
			builder.Cause(w.codes[cause.source].Term, code.Term, cause.strength)
		}
	}
	for _, pair := range w.interactions {
		builder.Interact(pair.a, pair.b, pair.why)
	}
}
