package records

import (
	"errors"
	"fmt"
	"slices"

	"causalmed/data"
	"causalmed/data/table"
)

type reason struct{ drug, code string }

// Indicate records the stated reason for a visit's drug: a diagnosis, or else a procedure.
func (b *Builder) Indicate(visit data.VisitID, drug, code string) {
	visit = data.VisitID{Patient: b.kept(visit.Patient), Visit: b.kept(visit.Visit)}
	b.reasons[visit] = append(b.reasons[visit], reason{b.kept(drug), b.kept(code)})
}

func (b *Builder) readIndications(path string) error {
	return scan(path, table.Required("patient", "visit", "drug", "code"), func(row []string) error {
		visit, err := visitID(row)
		if row[2] == "" {
			return errors.New("the drug is blank: fill it in, or remove the row")
		}
		codes := SplitCodes(row[3])
		if codes == nil && row[3] != "" && !IsMissing(row[3]) { // A drug may have no stated reason.
			codes = row[3:]
		}
		for _, code := range codes {
			b.Indicate(visit, row[2], code)
		}
		return err
	})
}

func (b *Builder) attachIndications(cohort *data.Cohort) error {
	distinct := map[reason]bool{}
	for _, reasons := range b.reasons {
		for _, r := range reasons {
			distinct[r] = true
		}
	}
	var terms []Term
	for r := range distinct {
		terms = append(terms, Term{data.Medication, r.drug}, Term{data.Diagnosis, r.code}, Term{data.Procedure, r.code})
	}
	found, err := findTerms(cohort, "the table of indications", terms)
	if err != nil {
		return err
	}
	var strays []string
	matched, err := eachVisit(cohort, b.reasons, func(_ data.VisitID, visit *data.Visit, reasons []reason) error {
		for _, r := range reasons {
			drug, isDrug := found[Term{data.Medication, r.drug}]
			code, isCode := found[Term{data.Diagnosis, r.code}]
			if procedure, is := found[Term{data.Procedure, r.code}]; is && (!isCode || !visit.Has(code) && visit.Has(procedure)) {
				code, isCode = procedure, true
			}
			if isDrug && isCode && visit.Has(drug) {
				visit.Indications = append(visit.Indications, data.Indication{Drug: drug.Index, Code: code})
			} else {
				strays = append(strays, r.drug+" for "+r.code)
			}
		}
		slices.SortFunc(visit.Indications, data.Indication.Compare)
		visit.Indications = slices.Compact(visit.Indications)
		return nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("in the table of indications, %w", err)
	case len(strays) > 0:
		b.About.Notice("indications whose visit lacks the drug, or whose code no event has, are ignored (%d of them): %s", len(strays), data.SomeOf(strays))
	case matched == 0 && len(b.reasons) > 0:
		b.About.Notice("no row of the table of indications is about a visit of the events: use the same patient and visit ids in both")
	}
	return nil
}

func (c written) indicationRows(emit func(...string) bool) {
	emit("patient", "visit", "drug", "code")
	for _, patient := range c.Patients {
		for _, visit := range patient.Visits {
			for _, indication := range visit.Indications {
				emit(patient.ID, visit.ID, c.Vocab[data.Medication].Codes[indication.Drug], c.Text(indication.Code))
			}
		}
	}
}
