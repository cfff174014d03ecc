package query

import (
	"fmt"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
)

// Question picks a visit, by position in the cohort, and may change its record.
type Question struct {
	Patient, Visit int
	Edits          []Edit
	// Budget is the DDI rate to hold on validation patients, or nil for none.
	Budget *float64
}

// Edit adds or removes a diagnosis, a procedure or a previous drug.
type Edit struct {
	Code   data.Code
	Remove bool
}

// Term is a code with its spelling and name. Name may be empty.
type Term struct {
	ID   data.Code
	Code string
	Name string
}

// Label is the name, or the code where there is none.
func (t Term) Label() string {
	if t.Name == "" {
		return t.Code
	}
	return t.Name
}

// Locate finds a patient's visit by the ids in the files. An empty visit id means the last.
func Locate(r *Run, patientID, visitID string) (Question, error) {
	patients := r.Cohort.Patients
	patient, err := ident.NewIndex(patients, func(p data.Patient) string { return p.ID }).Find(patientID)
	if err != nil {
		return Question{}, err
	}
	if patient < 0 {
		return Question{}, fmt.Errorf("unknown patient %q: spell the id as events.csv does, such as %q",
			patientID, patients[r.Patients(data.Test, data.New)[0]].ID)
	}
	var ids []string
	for _, visit := range patients[patient].Visits {
		ids = append(ids, visit.ID)
	}
	visit := len(ids) - 1
	if visitID != "" {
		if visit, err = ident.NewIndex(ids, func(id string) string { return id }).Find(visitID); err != nil {
			return Question{}, err
		}
	}
	if visit < 0 {
		const shown = 20
		if len(ids) > shown {
			ids = append(ids[:shown], "...")
		}
		return Question{}, fmt.Errorf("patient %q has no visit %q: the visits are %s", patientID, visitID, strings.Join(ids, ", "))
	}
	return Question{Patient: patient, Visit: visit}, nil
}

// TermOf spells and names a code.
func TermOf(cohort *data.Cohort, code data.Code) Term {
	return Term{code, cohort.Text(code), cohort.Name(code)}
}

// IsUnseen reports whether no training visit has the code.
func IsUnseen(cohort *data.Cohort, code data.Code) bool {
	return int(code.Index) >= cohort.Vocab[code.Kind].Known
}

// CodesOf gives positions their kind.
func CodesOf(kind data.Kind, indices []int32) []data.Code {
	codes := make([]data.Code, len(indices))
	for i, index := range indices {
		codes[i] = data.Code{Kind: kind, Index: index}
	}
	return codes
}

// SizesOf counts a visit's codes of each kind.
func SizesOf(visit *data.Visit) (sizes [data.NumKinds]int) {
	for kind, codes := range visit.Codes {
		sizes[kind] = len(codes)
	}
	return sizes
}

// TermsOf spells and names the codes of one kind.
func TermsOf(cohort *data.Cohort, kind data.Kind, indices []int32) []Term {
	terms := make([]Term, len(indices))
	for i, code := range CodesOf(kind, indices) {
		terms[i] = TermOf(cohort, code)
	}
	return terms
}
