package query

import (
	"cmp"
	"regexp"
	"strings"

	"causalmed/data"
)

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
		return t.Recorded + " (as " + t.Group() + ")"
	}
	return cmp.Or(t.Name, t.Code)
}

// Group names the group beside what was Recorded: without its example, and by its code if its name would say the same again.
func (t Term) Group() string {
	name, _, _ := strings.Cut(cmp.Or(t.Name, t.Code), ", such as ")
	for recorded := range strings.SplitSeq(t.Recorded, " + ") {
		if strings.HasPrefix(t.Name, recorded) {
			return "group " + t.Code
		}
	}
	return name
}

// TermOf spells and names a code.
func TermOf(cohort *data.Cohort, code data.Code) Term {
	return classFirst(Term{ID: code, Code: cohort.Text(code), Name: cohort.Name(code)})
}

var (
	atcClass = regexp.MustCompile(`^[A-Z]\d\d[A-Z]$`)
	// examplesFirst is how format-1 imports name a class, all in lower case. A short ending, as "(gord)", is part of the class's own name.
	examplesFirst = regexp.MustCompile(`^([^()A-Z]+) \(([^A-Z]{6,})\)$`)
)

// classFirst puts a drug's class before its examples, which would otherwise read as what the patient got.
func classFirst(term Term) Term {
	if term.ID.Kind == data.Medication && strings.HasSuffix(term.Name, ")") && !strings.Contains(term.Name, "(e.g. ") && atcClass.MatchString(term.Code) {
		term.Name = examplesFirst.ReplaceAllString(term.Name, "$2 (e.g. $1)")
	}
	return term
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

// Drug is the code of the drug at a position.
func Drug(index int32) data.Code { return data.Code{Kind: data.Medication, Index: index} }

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
