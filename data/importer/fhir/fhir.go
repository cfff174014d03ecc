// Package fhir imports FHIR R4 resources, from a bulk export or from bundles. A visit is an encounter.
package fhir

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"causalmed/data"
	"causalmed/data/ident"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// unread matches the files of a bulk export that are large and of no use here.
var unread = regexp.MustCompile(`^(\d+\.)?(Observation|DiagnosticReport|DocumentReference|Claim|ExplanationOfBenefit|Provenance)\b.*\.ndjson`)

func files(path string) ([]string, error) {
	paths, err := intake.Files(path, 0, ".ndjson", ".jsonl", ".json")
	return slices.DeleteFunc(paths, func(path string) bool { return unread.MatchString(filepath.Base(path)) }), err
}

// Holds reports whether one of the first JSON files at a path starts with a resource.
func Holds(path string) bool {
	paths, _ := files(path)
	return slices.ContainsFunc(paths[:min(len(paths), 20)], func(path string) (holds bool) {
		_ = intake.Open(path, nil, func(file io.Reader) error {
			start, _ := io.ReadAll(io.LimitReader(table.AsUTF8(file), 1<<20))
			holds = bytes.Contains(start, []byte(`"resourceType"`))
			return nil
		})
		return holds
	})
}

// Import keeps every encounter that has a condition and a mapped drug.
func Import(in *intake.Intake) error {
	if err := in.NeedCodedDrugs(); err != nil {
		return err
	}
	x := &export{people: intake.People{}, encounters: map[string]*encounter{}, medications: map[string]medication{}, aliases: map[string]string{}}
	paths, err := files(in.Dir())
	for _, path := range paths {
		if err == nil {
			err = in.Read(path, x.readFile)
		}
	}
	if err != nil {
		return err
	}
	if x.void > 0 {
		in.Note("resources that are refuted, cancelled, not done or entered in error are left out (%d of them)", x.void)
	}
	byPatient, err := x.admit(in)
	if err == nil {
		err = cmp.Or(x.recordConditions(in, byPatient), x.recordActs(in))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.Dir(), err)
	}
	in.StepRead("Drop rows with no code or no known encounter")
	in.MapCodedDrugs()
	in.Step("Map medications to drug classes")
	in.KeepTreated()
	in.StratifyByVersion()
	in.Describe(x.people)
	in.Scatter()
	in.About.Synthetic = x.synthetic
	return nil
}

func (x *export) resolve(id string) string { return cmp.Or(x.aliases[id], id) }

// visit returns the id of an encounter or, if it is part of another, such as a stay in intensive care, of the whole.
func (x *export) visit(id string) string {
	id = x.resolve(id)
	for range 8 { // A cycle ends too.
		e := x.encounters[id]
		if e == nil || x.encounters[x.resolve(e.parent)] == nil || x.resolve(x.encounters[x.resolve(e.parent)].patient) != x.resolve(e.patient) {
			break
		}
		id = x.resolve(e.parent)
	}
	return id
}

// admit makes the visits, and lists the ids of each patient's.
func (x *export) admit(in *intake.Intake) (map[string][]string, error) {
	byPatient, unplaced := map[string][]string{}, 0
	for _, id := range slices.Sorted(maps.Keys(x.encounters)) {
		e := x.encounters[id]
		if x.visit(id) != id {
			continue
		} else if id == "" || e.patient == "" || e.Start == "" {
			unplaced++
			continue
		}
		visit, err := in.Admit(x.resolve(e.patient), id, e.Start.date())
		if err != nil {
			return nil, fmt.Errorf("encounter %q: %w", id, err)
		}
		in.Until(visit, e.End.date())
		byPatient[ident.Key(visit.Patient)] = append(byPatient[ident.Key(visit.Patient)], id)
	}
	if unplaced > 0 {
		in.Caveat("encounters with no id, no patient or no start are left out (%d of them)", unplaced)
	}
	return byPatient, nil
}

// record gives a fact to its encounter, or to the one of its date if it names none.
func (x *export) record(in *intake.Intake, f fact, kind data.Kind, labels ...intake.Label) (visit string, err error) {
	patient := x.resolve(f.patient)
	if visit = x.visit(f.encounter); visit == "" && len(f.when) >= dayLength {
		visit, err = in.VisitOn(patient, string(f.when))
	}
	return visit, cmp.Or(err, in.Record(patient, visit, kind, labels...))
}

// recordConditions counts a condition at the encounters that name it, and at every other while it is active.
func (x *export) recordConditions(in *intake.Intake, byPatient map[string][]string) error {
	namedBy := map[string][]string{}
	for id, e := range x.encounters {
		for _, condition := range e.conditions {
			namedBy[x.resolve(condition)] = append(namedBy[x.resolve(condition)], x.visit(id))
		}
	}
	for _, c := range x.conditions {
		visits := slices.Clone(namedBy[c.id])
		if c.encounter != "" {
			visits = append(visits, x.visit(c.encounter))
		}
		if own := x.encounters[x.visit(c.encounter)]; own != nil {
			c.when = cmp.Or(c.when, own.Start)
		}
		for _, id := range byPatient[ident.Key(x.resolve(c.patient))] {
			if e := x.encounters[id]; c.lasts && c.when != "" && c.when.notAfter(e.End) && (c.end == "" || e.Start.notAfter(c.end)) {
				visits = append(visits, id)
			}
		}
		if slices.Sort(visits); len(visits) == 0 {
			visits = []string{""}
		}
		for _, c.encounter = range slices.Compact(visits) {
			if _, err := x.record(in, c.fact, data.Diagnosis, c.label.IfCoded()...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *export) recordActs(in *intake.Intake) error {
	codes, lost := map[string]string{}, 0
	for _, c := range x.conditions {
		codes[c.id] = c.label.Code
	}
	for _, a := range x.acts {
		labels := a.label.IfCoded()
		if a.medication != "" {
			if a.product = x.medications[x.resolve(a.medication)]; a.product.concepts == nil {
				lost++
			}
		}
		for _, c := range a.product.concepts {
			labels = append(labels, c.drug(cmp.Or(a.route, a.product.form)))
		}
		visit, err := x.record(in, a.fact, a.kind, labels...)
		if err != nil {
			return err
		}
		for _, id := range a.reasonsByID {
			if code, found := codes[x.resolve(id)]; found {
				a.reasons = append(a.reasons, code)
			} else {
				lost++
			}
		}
		for _, reason := range a.reasons {
			for _, drug := range labels {
				in.Indicate(x.resolve(a.patient), visit, drug, reason)
			}
		}
	}
	if lost > 0 {
		in.Caveat("references to a Medication or a Condition that is not there are left out (%d of them)", lost)
	}
	return nil
}
