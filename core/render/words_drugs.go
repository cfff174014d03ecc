package render

import (
	"fmt"

	"causalmed/core/explain"
	"causalmed/core/query"
)

// StandingTitles heads the list of the drugs of each standing.
var StandingTitles = [explain.NumStandings]string{
	explain.Chosen: "recommended", explain.Dropped: "dropped to hold the DDI budget", explain.Lost: "no longer recommended",
	explain.Passed: "prescribed, but not recommended", explain.Other: "all other drugs",
}

// Standing sets a drug against the real prescription, where there is one.
func Standing(e *explain.Explanation, drug explain.Drug) string {
	switch {
	case drug.Standing == explain.Dropped:
		return "dropped for the budget"
	case !e.HasPrescription():
		return When(!drug.Recommended, "not ") + "recommended"
	}
	return [...]string{
		explain.Neither: "neither recommended nor prescribed", explain.Hit: "recommended and prescribed",
		explain.Miss: "prescribed, not recommended", explain.Extra: "recommended, not prescribed",
	}[drug.Outcome()]
}

// Course says whether the previous visit had a drug. It is empty at a first visit, and for a drug of no concern.
func Course(e *explain.Explanation, drug explain.Drug) string {
	if drug.Continued {
		return "cont."
	}
	return When(e.Query.Visit > 0 && drug.Standing != explain.Other, "new")
}

// BaseRate says how common a drug is in training visits.
func BaseRate(drug explain.Drug) string {
	if drug.TooRare {
		return "few"
	}
	return Percent(drug.BaseRate)
}

// Tone is how much a clause should stand out.
type Tone uint8

// The tones.
const (
	Quiet Tone = iota
	Relied
	Warning
)

// Clause is some words, and the codes that complete them.
type Clause struct {
	Tone  Tone
	Words string
	Terms []query.Term
}

func (c Clause) String() string { return Join(" ", c.Words, Names(c.Terms)) }

// Why says what a drug's score rests on and what the records show of it, most urgent first.
func Why(drug explain.Drug) []Clause {
	basis := Clause{Words: [...]string{
		explain.NoCause: "no cause found", explain.ForCodes: "for", explain.Continuing: "continued",
		explain.Routine: "routine here", explain.NeverSeen: "unseen in training", explain.Pending: "…",
	}[drug.Basis]}
	if drug.Basis == explain.ForCodes {
		basis.Tone, basis.Terms = Relied, drug.For
	}
	clauses := []Clause{basis}
	if len(drug.Ignored) > 0 {
		clauses = append(clauses, Clause{Quiet, "only the records link it to", drug.Ignored})
	}
	switch {
	case drug.Despite():
		return append([]Clause{{Warning, "despite", drug.Against}}, clauses...)
	case len(drug.Against) > 0:
		return append(clauses, Clause{Quiet, "less often given with", drug.Against})
	}
	return clauses
}

// The sentences that stand where a figure cannot.
const (
	UnseenDrug     = "No training visit has this drug, so the model cannot recommend it. It counts as missed."
	NoPrescription = "no prescription recorded"
	NoDDITable     = "There is no interaction table, so no pair was checked."
	NotCovered     = "not in the interaction table: unknown, not safe"
)

// Outcomes is the tally of hits, extra and missed drugs.
func Outcomes(e *explain.Explanation) string {
	if !e.HasPrescription() {
		return NoPrescription
	}
	counts := e.Outcomes()
	return fmt.Sprintf("%d hit, %d extra, %d missed", counts[explain.Hit], counts[explain.Extra], counts[explain.Miss])
}

// Jaccard is the visit's, after that of the unchanged visit in a what-if. It is empty without a prescription.
func Jaccard(e *explain.Explanation) string {
	var was string
	if e.Before != nil {
		was = Hundredths(e.Before.Jaccard) + " → "
	}
	return When(e.HasPrescription(), "Jaccard "+was+Hundredths(e.Jaccard))
}

// Decision says how scores became a set.
func Decision(e *explain.Explanation) string { return "threshold " + Hundredths(e.Threshold) }

// DDIRate is a set's rate with what it rests on. It needs Source.HasDDI.
func DDIRate(set explain.DrugSet) string {
	return fmt.Sprintf("%.3f (%s)", set.DDIRate, Join("; ", Count(len(set.Interactions), "pair"), Coverage(set.Coverage)))
}

// Interaction names a pair.
func Interaction(pair explain.Interaction) string { return pair.A.Label() + " × " + pair.B.Label() }
