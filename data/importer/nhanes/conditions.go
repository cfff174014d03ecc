package nhanes

import (
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/importer/intake"
)

// question is an answer to "Has a doctor ever told you...", and the diagnosis that it stands for.
type question struct {
	column, answer, code, name string
	// family lists the starts of the codes that say the same, and more exactly.
	family string
}

const copd = "Chronic obstructive pulmonary disease, unspecified"

// questions are listed by their table. The choice of codes is model-written.
var questions = map[string][]question{
	"BPQ": {
		{"BPQ020", "1", "I10", "Essential (primary) hypertension", "I10"},
		{"BPQ080", "1", "E780", "Pure hypercholesterolemia", "E78"},
	},
	"DIQ": {
		{"DIQ010", "1", "E11", "Type 2 diabetes mellitus", "E10 E11"},
		{"DIQ010", "3", "R73", "Elevated blood glucose level", "R73 E10 E11"},
		{"DIQ160", "1", "R73", "Elevated blood glucose level", "R73 E10 E11"},
	},
	"KIQ_U": {{"KIQ022", "1", "N189", "Chronic kidney disease, unspecified", "N18"}},
	"MCQ": {
		{"MCQ035", "1", "J45", "Asthma", "J45"},
		{"MCQ080", "1", "E663", "Overweight", "E66"},
		{"MCQ160B", "1", "I509", "Heart failure, unspecified", "I50"},
		{"MCQ160C", "1", "I259", "Chronic ischemic heart disease, unspecified", "I25"},
		{"MCQ160D", "1", "I209", "Angina pectoris, unspecified", "I20"},
		{"MCQ160E", "1", "I21", "Myocardial infarction", "I21"},
		{"MCQ160F", "1", "I63", "Cerebral infarction", "I63"},
		{"MCQ160G", "1", "J449", copd, "J42 J43 J44"},
		{"MCQ160K", "1", "J449", copd, "J42 J43 J44"},
		{"MCQ160O", "1", "J449", copd, "J42 J43 J44"},
		{"MCQ160P", "1", "J449", copd, "J42 J43 J44"},
		{"MCQ170L", "1", "K769", "Liver disease, unspecified", "K7"},
		{"MCQ170M", "1", "E079", "Disorder of thyroid, unspecified", "E0"},
		{"MCQ195", "1", "M199", "Osteoarthritis, unspecified site", "M15 M16 M17 M18 M19"},
		{"MCQ195", "2", "M069", "Rheumatoid arthritis, unspecified", "M05 M06"},
		{"MCQ220", "1", "C801", "Malignant (primary) neoplasm, unspecified", "C"},
	},
}

// readAnswers adds each condition, unless the person gave one of its family as a reason for a drug.
func (s survey) readAnswers(path string, questions []question) error {
	columns := []string{"SEQN"}
	for _, q := range questions {
		columns = append(columns, q.column)
	}
	return s.scan(path, columns, func(row []string) error {
		for i, q := range questions {
			if row[1+i] != q.answer || slices.ContainsFunc(s.reasons[row[0]], q.isSaidBy) {
				continue
			}
			if err := s.in.Record(row[0], row[0], data.Diagnosis, intake.Label{Code: q.code, Name: q.name}); err != nil {
				return err
			}
		}
		return nil
	})
}

// isSaidBy is false for a reason that ends in P, which means "to prevent".
func (q question) isSaidBy(reason string) bool {
	return !strings.HasSuffix(reason, "P") &&
		slices.ContainsFunc(strings.Fields(q.family), func(start string) bool { return strings.HasPrefix(reason, start) })
}
