package fhir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"causalmed/data"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// export holds what matters of each resource until all are read, since any may refer to a later one.
type export struct {
	people      intake.People
	encounters  map[string]*encounter
	medications map[string]medication
	conditions  []*condition
	acts        []*act
	// aliases gives the id of a resource that a bundle refers to by another.
	aliases   map[string]string
	synthetic bool
	// void counts the resources that say that something did not happen.
	void int
}

type encounter struct {
	patient, parent string
	period
	conditions []string
}

// fact is what a condition, a procedure and a drug have in common.
type fact struct {
	patient, encounter string
	when               moment
	label              intake.Label
}

type condition struct {
	fact
	id  string
	end moment
	// lasts says that it is known how long it was active: until its end, or still.
	lasts bool
}

// act is a procedure or a drug.
type act struct {
	fact
	kind data.Kind
	// A drug is given by its product, or by the id of a Medication. Its reasons are codes, or the ids of conditions.
	product              medication
	medication, route    string
	reasons, reasonsByID []string
}

// medication is a product or, if that has no code, its ingredients.
type medication struct {
	concepts []concept
	form     string
}

// readFile reads a stream of resources: one on each line, or a bundle.
func (x *export) readFile(file io.Reader) error {
	decoder := json.NewDecoder(table.AsUTF8(file))
	for number := 1; ; number++ {
		var r resource
		err := decoder.Decode(&r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err = x.add(&r, err); err != nil {
			return fmt.Errorf("resource %d: %w", number, err)
		}
	}
}

var typesRead = strings.Fields("Bundle Patient Encounter Condition Procedure MedicationRequest MedicationAdministration Medication MedicationOrder")

// check says whether a resource is of a type that is read. Other types use the same names for other things.
func (r *resource) check(decoding error) (wanted bool, err error) {
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](decoding)
	if decoding != nil && !isMismatch {
		return false, fmt.Errorf("the JSON is cut off or damaged (%w): export it again", decoding)
	}
	if isMismatch && mismatch.Value == "array" && mismatch.Field == "" {
		return false, errors.New("this is a JSON array: put each resource on a line of its own, or in a Bundle")
	}
	if !slices.Contains(typesRead, r.ResourceType) {
		return false, nil
	}
	const remedy = "which is not FHIR R4: export the records as R4"
	if isMismatch {
		return false, fmt.Errorf("the %s has a JSON %s for its %s, %s", r.ResourceType, mismatch.Value, mismatch.Field, remedy)
	}
	for sign, shown := range map[string]bool{
		"DSTU2": r.ResourceType == "MedicationOrder" || bool(r.Patient),
		"STU3":  r.ResourceType != "MedicationAdministration" && r.Context.Reference != "",
		"R5":    bool(r.Medication || r.ActualPeriod),
	} {
		if shown {
			return false, fmt.Errorf("the %s is written as in %s, %s", r.ResourceType, sign, remedy)
		}
	}
	for _, m := range []moment{
		r.Period.Start, r.Period.End, moment(r.BirthDate), r.OnsetDateTime, r.OnsetPeriod.Start, r.RecordedDate,
		r.AbatementDateTime, r.AbatementPeriod.Start, r.AbatementPeriod.End,
	} {
		err = cmp.Or(err, m.check())
	}
	return err == nil, err
}

func (r *resource) isVoid() bool {
	return r.DoNotPerform || r.VerificationStatus.is("refuted", "entered-in-error") || r.Intent == "proposal" || r.Intent == "option" ||
		slices.Contains([]string{"cancelled", "entered-in-error", "not-done", "draft", "planned", "preparation"}, r.Status)
}

func (x *export) add(r *resource, decoding error) error {
	if wanted, err := r.check(decoding); !wanted {
		return err
	}
	if r.isVoid() {
		x.void++
		return nil
	}
	at := fact{patient: r.Subject.id(), encounter: cmp.Or(r.Encounter.id(), r.Context.id())}
	var err error
	switch r.ResourceType {
	case "Bundle":
		return x.addEntries(r)
	case "Patient":
		return x.addPatient(r)
	case "Encounter":
		x.addEncounter(r)
	case "Medication":
		x.medications[r.ID] = r.asMedication()
	case "Condition":
		at.when = cmp.Or(r.OnsetDateTime, r.OnsetPeriod.Start, r.RecordedDate)
		at.label, err = r.Code.label(data.Diagnosis)
		end := cmp.Or(r.AbatementDateTime, r.AbatementPeriod.End, r.AbatementPeriod.Start)
		active := r.ClinicalStatus.is("active", "recurrence", "relapse") && !bool(r.AbatementAge || r.AbatementRange || r.AbatementString)
		x.conditions = append(x.conditions, &condition{at, r.ID, end, active || end != ""})
	case "Procedure":
		at.when = cmp.Or(r.PerformedDateTime, r.PerformedPeriod.Start)
		at.label, err = r.Code.label(data.Procedure)
		x.acts = append(x.acts, &act{fact: at, kind: data.Procedure})
	default:
		at.when = cmp.Or(r.AuthoredOn, r.EffectiveDateTime, r.EffectivePeriod.Start)
		return x.addDrug(r, at)
	}
	return err
}

func (x *export) addEntries(bundle *resource) error {
	for i, entry := range bundle.Entry {
		if entry.Resource == nil {
			continue
		}
		var r resource
		err := json.Unmarshal(entry.Resource, &r)
		if alias := (reference{entry.FullURL}).id(); alias != "" && alias != r.ID {
			r.ID = cmp.Or(r.ID, alias)
			x.aliases[alias] = r.ID
		}
		if err := x.add(&r, err); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (x *export) addPatient(r *resource) error {
	for _, identifier := range r.Identifier {
		x.synthetic = x.synthetic || strings.Contains(identifier.System, "synthea")
	}
	born, _ := time.Parse(time.DateOnly, moment(r.BirthDate).date()) // It is zero if blank.
	return x.people.Add(r.ID, intake.Person{Sex: r.Gender, Born: born})
}

func (x *export) addEncounter(r *resource) {
	var parent reference
	_ = json.Unmarshal(r.PartOf, &parent) // Most have none.
	e := &encounter{patient: r.Subject.id(), parent: parent.id(), period: period{r.Period.Start, cmp.Or(r.Period.End, r.Period.Start)}}
	for _, diagnosis := range r.Diagnosis {
		e.conditions = append(e.conditions, diagnosis.Condition.id())
	}
	x.encounters[r.ID] = e
}

func (r *resource) asMedication() medication {
	m := medication{form: r.Form.name()}
	for _, ingredient := range r.Ingredient {
		if item := ingredient.ItemCodeableConcept; r.Code.Coding == nil && item.Coding != nil {
			m.concepts = append(m.concepts, item)
		}
	}
	if m.concepts == nil {
		m.concepts = []concept{r.Code}
	}
	return m
}

func (x *export) addDrug(r *resource, at fact) error {
	a := &act{fact: at, kind: data.Medication, medication: r.MedicationReference.id(), route: r.Dosage.Route.name()}
	if len(r.DosageInstruction) > 0 {
		a.route = r.DosageInstruction[0].Route.name()
	}
	if a.medication == "" {
		a.product.concepts = []concept{r.MedicationCodeableConcept}
	}
	for _, reason := range r.ReasonReference {
		a.reasonsByID = append(a.reasonsByID, reason.id())
	}
	for _, raw := range r.Contained {
		var inner resource
		decoding := json.Unmarshal(raw, &inner)
		if _, err := inner.check(decoding); err != nil {
			return err
		}
		if at := slices.Index(a.reasonsByID, "#"+inner.ID); a.medication == "#"+inner.ID {
			a.product, a.medication = inner.asMedication(), ""
		} else if at >= 0 && inner.ResourceType == "Condition" {
			r.ReasonCode, a.reasonsByID = append(r.ReasonCode, inner.Code), slices.Delete(a.reasonsByID, at, at+1)
		}
	}
	for _, reason := range r.ReasonCode {
		label, err := reason.label(data.Diagnosis)
		if a.reasons = append(a.reasons, label.Code); err != nil {
			return err
		}
	}
	x.acts = append(x.acts, a)
	return nil
}
