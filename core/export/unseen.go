package export

import (
	"fmt"
	"strings"

	"causalmed/data"
)

// Unseen describes, a line per kind, the codes of new patients that training never saw.
func Unseen(aligned *data.Cohort) []string {
	const shown = 20
	var lines []string
	for _, kind := range data.Kinds {
		vocab := aligned.Vocab[kind]
		unseen := vocab.Codes[vocab.Known:]
		if len(unseen) == 0 {
			continue
		}
		list := strings.Join(unseen[:min(len(unseen), shown)], ", ")
		if len(unseen) > shown {
			list += fmt.Sprintf(" and %d more", len(unseen)-shown)
		}
		lines = append(lines, fmt.Sprintf("unseen %s codes, which the model ignores (%d): %s", kind, len(unseen), list))
	}
	blind := 0
	for _, patient := range aligned.Patients {
		for _, visit := range patient.Visits {
			if len(aligned.Known(&visit, data.Diagnosis))+len(aligned.Known(&visit, data.Procedure)) == 0 {
				blind++
			}
		}
	}
	if blind > 0 {
		lines = append(lines, fmt.Sprintf("%d of %d visits have no diagnosis or procedure that training saw, so their scores say little: "+
			"check that the codes are spelled as in the run's cohort", blind, aligned.Visits()))
	}
	return lines
}
