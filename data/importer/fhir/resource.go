package fhir

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"causalmed/data"
	"causalmed/data/importer/icd"
	"causalmed/data/importer/intake"
)

// resource has the fields that are read of each type, under their names in FHIR R4 (4.0.1).
type resource struct {
	ResourceType, ID, Status string
	Contained                []json.RawMessage
	Subject, Encounter       reference
	Code                     concept

	// Bundle
	Entry []struct {
		FullURL  string
		Resource json.RawMessage
	}

	// Patient
	Gender, BirthDate string
	Identifier        []struct{ System string }

	// Encounter. PartOf is a list in a Procedure.
	Period    period
	PartOf    json.RawMessage
	Diagnosis []struct{ Condition reference }

	// Condition
	ClinicalStatus, VerificationStatus             concept
	OnsetDateTime, AbatementDateTime, RecordedDate moment
	OnsetPeriod, AbatementPeriod                   period
	AbatementAge, AbatementRange, AbatementString  present

	// Procedure
	PerformedDateTime moment
	PerformedPeriod   period

	// MedicationRequest and MedicationAdministration, whose Context is its encounter.
	Intent                        string
	DoNotPerform                  bool
	MedicationCodeableConcept     concept
	MedicationReference, Context  reference
	AuthoredOn, EffectiveDateTime moment
	EffectivePeriod               period
	ReasonCode                    []concept
	ReasonReference               []reference
	DosageInstruction             []dosage
	Dosage                        dosage

	// Medication
	Form       concept
	Ingredient []struct{ ItemCodeableConcept concept }

	// Only other versions have these.
	Medication, ActualPeriod, Patient present
}

// present notes that a field is there, whatever it holds.
type present bool

func (p *present) UnmarshalJSON(raw []byte) error {
	*p = string(raw) != "null"
	return nil
}

type dosage struct{ Route concept }

type period struct{ Start, End moment }

// moment is a year, a month, a day, or a time with its zone.
type moment string

const dayLength = len(time.DateOnly)

func (m moment) check() error {
	layout := time.RFC3339
	if len(m) <= dayLength {
		layout = time.DateOnly[:len(m)]
	}
	if _, err := time.Parse(layout, string(m)); err != nil {
		return fmt.Errorf("%q is not a FHIR dateTime: write it like 2024-01-31 or 2024-01-31T14:30:00+01:00", m)
	}
	return nil
}

// notAfter compares two moments as finely as the coarser allows.
func (m moment) notAfter(other moment) bool {
	if length := min(len(m), len(other)); length <= dayLength {
		return m[:length] <= other[:length]
	}
	first, _ := time.Parse(time.RFC3339, string(m)) // Both have been checked.
	second, _ := time.Parse(time.RFC3339, string(other))
	return !first.After(second)
}

// date completes a year or a month with its first day.
func (m moment) date() string {
	if m == "" || len(m) >= dayLength {
		return string(m)
	}
	return string(m) + "0000-01-01"[len(m):]
}

type reference struct{ Reference string }

// id cuts Patient/12, https://host/Patient/12/_history/3 and urn:uuid:12 to 12.
func (r reference) id() string {
	target, _, _ := strings.Cut(r.Reference, "/_history/")
	return target[strings.LastIndexAny(target, "/:")+1:]
}

type concept struct {
	Coding []coding
	Text   string
}

type coding struct{ System, Code, Display string }

func (c concept) is(codes ...string) bool {
	return slices.ContainsFunc(c.Coding, func(k coding) bool { return slices.Contains(codes, k.Code) })
}

func (c concept) name() string {
	for _, k := range c.Coding {
		if k.Display != "" {
			return k.Display
		}
	}
	return c.Text
}

// systems names the code systems by a part of their addresses, with the preferred ones first.
var systems = [][2]string{
	{"icd-10", "ICD10"}, {"icd10", "ICD10"}, {"icd-9", "ICD9"}, {"icd9", "ICD9"}, {"snomed", "SNOMED"}, {"cpt", "CPT"},
	{"rxnorm", "RXNORM"}, {"ndc", "NDC"}, {"atc", "ATC"},
}

func (k coding) system() (name string, rank int) {
	address := strings.ToLower(k.System)
	if rank = slices.IndexFunc(systems, func(s [2]string) bool { return strings.Contains(address, s[0]) }); rank >= 0 {
		return systems[rank][1], rank
	}
	return path.Base(cmp.Or(k.System, "code")), len(systems)
}

// label spells a diagnosis or a procedure by its preferred coding, or by its text if it has none.
func (c concept) label(kind data.Kind) (label intake.Label, err error) {
	best := len(systems) + 1
	label = intake.Label{Code: strings.ToLower(strings.TrimSpace(c.Text)), Name: c.name()}
	for _, k := range c.Coding {
		if system, rank := k.system(); k.Code != "" && rank < best {
			best, label, err = rank, intake.Label{Code: system + ":" + k.Code, Name: cmp.Or(k.Display, c.name())}, nil
			if version, isICD := strings.CutPrefix(system, "ICD"); isICD && rank < len(systems) {
				label.Code, err = icd.Code(kind, version, k.Code)
			}
		}
	}
	return label, err
}

func (c concept) drug(route string) intake.Label {
	var codings []string
	for _, k := range c.Coding {
		system, _ := k.system()
		codings = append(codings, system+":"+k.Code)
	}
	return intake.CodedDrug(c.name(), route, codings)
}
