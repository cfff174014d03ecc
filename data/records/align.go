package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"causalmed/data"
)

// Align is Recode.
func Align(c, trained *data.Cohort) *data.Cohort {
	aligned, _ := Recode(c, trained)
	return aligned
}

// Recode returns the cohort's patients, marked New, with their codes spelled and numbered as in a cohort
// that has been split, so that its model can read them. Names and the interaction table are that cohort's.
func Recode(c, trained *data.Cohort) (*data.Cohort, error) {
	records := data.Cohort{Patients: slices.Clone(c.Patients), About: c.About}
	for i := range records.Patients {
		records.Patients[i].Split = data.New
	}
	var known [data.NumKinds][]string
	for _, kind := range data.Kinds {
		theirs := &trained.Vocab[kind]
		known[kind] = theirs.Codes[:theirs.Known]
		matches, err := matchCodes(kind, c.Vocab[kind].Codes, theirs.Codes, func(code, other string) bool {
			return c.Vocab[kind].NameOf(code) != "" && !strings.EqualFold(c.Vocab[kind].NameOf(code), theirs.NameOf(other))
		})
		if err != nil {
			return nil, fmt.Errorf("against the run's codes, %w; if it is another code, name it in a names.csv beside the records", err)
		}
		for i, code := range c.Vocab[kind].Codes {
			records.Vocab[kind].Codes = append(records.Vocab[kind].Codes, cmp.Or(matches[code], code))
			records.Vocab[kind].Names = append(records.Vocab[kind].Names, c.Vocab[kind].Names[i])
		}
	}
	aligned := records.Renumber(known)
	for kind, vocab := range aligned.Vocab {
		for i, text := range vocab.Codes {
			vocab.Names[i] = cmp.Or(trained.Vocab[kind].NameOf(text), vocab.Names[i])
		}
	}
	if trained.DDI != nil {
		aligned.DDI = trained.DDI.Translate(&trained.Vocab[data.Medication], &aligned.Vocab[data.Medication])
	}
	return aligned, nil
}
