package explain

import (
	"regexp"
	"strings"

	"causalmed/core/query"
	"causalmed/data"
)

var (
	atcClass = regexp.MustCompile(`^[A-Z]\d\d[A-Z]$`)
	// examplesFirst is how format-1 imports name a class, all in lower case. A short ending, as "(gord)", is part of the class's own name.
	examplesFirst = regexp.MustCompile(`^([^()A-Z]+) \(([^A-Z]{6,})\)$`)
)

// TermOf is query.TermOf with a drug's class before its examples, which would otherwise read as what the patient got.
func TermOf(cohort *data.Cohort, code data.Code) query.Term {
	return classFirst(query.TermOf(cohort, code))
}

func classFirst(term query.Term) query.Term {
	if term.ID.Kind == data.Medication && strings.HasSuffix(term.Name, ")") && !strings.Contains(term.Name, "(e.g. ") && atcClass.MatchString(term.Code) {
		term.Name = examplesFirst.ReplaceAllString(term.Name, "$2 (e.g. $1)")
	}
	return term
}

// WithoutIDs returns the explanation with no id of the patient or of a visit, and no date.
func (e *Explanation) WithoutIDs() *Explanation {
	hidden := *e
	hidden.Patient, hidden.Timeline = "", Each(e.Timeline, func(stay Stay) Stay { return Stay{Sizes: stay.Sizes} })
	if e.Before != nil {
		hidden.Before = e.Before.WithoutIDs()
	}
	return &hidden
}
