package records

import (
	"cmp"
	"slices"

	"causalmed/data"
)

// Align returns the cohort's patients, marked New, with their codes numbered
// as in a cohort that has been partitioned, so that its model can read them.
// Letter case does not matter. Names and the interaction table are the trained cohort's.
func Align(c, trained *data.Cohort) *data.Cohort {
	records, finder := data.Cohort{Patients: c.Patients, About: c.About}, newCodeFinder(trained)
	var known [data.NumKinds][]string
	for _, kind := range data.Kinds {
		known[kind] = trained.Vocab[kind].Codes[:trained.Vocab[kind].Known]
		records.Vocab[kind] = data.Vocabulary{Codes: slices.Clone(c.Vocab[kind].Codes), Names: c.Vocab[kind].Names}
		for i, text := range c.Vocab[kind].Codes {
			if code, found := finder.find(Term{kind, text}); found {
				records.Vocab[kind].Codes[i] = trained.Text(code)
			}
		}
	}
	aligned := records.Renumber(known)
	for i := range aligned.Patients {
		aligned.Patients[i].Split = data.New
	}
	for kind, vocab := range aligned.Vocab {
		for i, text := range vocab.Codes {
			if index, found := trained.Vocab[kind].Find(text); found {
				vocab.Names[i] = cmp.Or(trained.Vocab[kind].Names[index], vocab.Names[i])
			}
		}
	}
	if trained.DDI != nil {
		aligned.DDI = trained.DDI.Translate(&trained.Vocab[data.Medication], &aligned.Vocab[data.Medication])
	}
	return aligned
}
