package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
	"causalmed/train"
)

// Question picks a visit, by position in the cohort, and may ask what if things were different.
type Question struct {
	Patient, Visit int
	// Edits change its record, Rules the patient's graphs, and Without switches parts of the model off.
	Edits   []Edit
	Rules   []data.Rule
	Without train.Parts
	// Budget is the DDI rate to hold on validation patients, or nil for none.
	Budget *float64
}

// IsWhatIf says that the question changes the record, the graph or the model.
func (q Question) IsWhatIf() bool { return len(q.Edits)+len(q.Rules) > 0 || q.Without != 0 }

// Recorded is the question without its what-if.
func (q Question) Recorded() Question {
	q.Edits, q.Rules, q.Without = nil, nil, 0
	return q
}

// Forbid asks what if two codes had no edge either way.
func (q Question) Forbid(a, b data.Code) Question {
	return q.ruling(data.Rule{Source: a, Target: b}, data.Rule{Source: b, Target: a})
}

// Require asks what if one code caused another. It reverses an edge that runs the other way.
func (q Question) Require(from, to data.Code) Question {
	return q.ruling(data.Rule{Source: from, Target: to, Require: true})
}

// ruling replaces the rules about a pair.
func (q Question) ruling(rules ...data.Rule) Question {
	a, b := rules[0].Source, rules[0].Target
	q.Rules = append(slices.DeleteFunc(slices.Clone(q.Rules), func(old data.Rule) bool {
		return old.Source == a && old.Target == b || old.Source == b && old.Target == a
	}), rules...)
	return q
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
	// Recorded names the codes that a visit's record has in its place, if it is their group.
	Recorded string
}

// Label is the name, or the code where there is none. A group's follows what was recorded.
func (t Term) Label() string {
	if t.Recorded != "" {
		return t.Recorded + " (as " + cmp.Or(t.Name, t.Code) + ")"
	}
	return cmp.Or(t.Name, t.Code)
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
	return Term{ID: code, Code: cohort.Text(code), Name: cohort.Name(code)}
}

// TermIn is TermOf with what a visit's record has for the code.
func TermIn(cohort *data.Cohort, visit *data.Visit, code data.Code) Term {
	term := TermOf(cohort, code)
	var names []string
	for _, member := range cohort.Recorded(visit, code) {
		names = append(names, cmp.Or(member.Name, member.Code))
	}
	term.Recorded = strings.Join(names, " + ")
	return term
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

// TermsIn spells and names a visit's codes of one kind.
func TermsIn(cohort *data.Cohort, visit *data.Visit, kind data.Kind) []Term {
	terms := make([]Term, len(visit.Codes[kind]))
	for i, code := range CodesOf(kind, visit.Codes[kind]) {
		terms[i] = TermIn(cohort, visit, code)
	}
	return terms
}
