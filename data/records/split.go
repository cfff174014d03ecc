package records

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
)

// ParseSplit reads a split as the field's tools name it, in any letter case.
func ParseSplit(text string) (data.Split, error) {
	switch strings.ToLower(text) {
	case "train", "training":
		return data.Train, nil
	case "validation", "val", "valid", "tuning", "dev":
		return data.Validation, nil
	case "test", "testing", "held_out", "held-out", "held out", "heldout", "holdout":
		return data.Test, nil
	}
	return 0, fmt.Errorf("unknown split %q: use train, validation or test", text)
}

func twoSplits(patient string, one, other data.Split) error {
	return fmt.Errorf("patient %q is in two splits, %s and %s: a patient's visits stay together, so give each patient one", patient, one, other)
}

func patientIndex(cohort *data.Cohort) *ident.Index {
	return ident.NewIndex(cohort.Patients, func(p data.Patient) string { return p.ID })
}

func (b *Builder) attachSplit(cohort *data.Cohort) error {
	if cohort.HasSplit = len(b.splits) > 0; !cohort.HasSplit {
		return nil
	}
	exact := 0
	for i, patient := range cohort.Patients {
		cohort.Patients[i].Split = data.New
		if split, given := b.splits[patient.ID]; given {
			cohort.Patients[i].Split, exact = split, exact+1
		}
	}
	if exact == len(b.splits) {
		return nil
	}
	index := patientIndex(cohort)
	for _, id := range slices.Sorted(maps.Keys(b.splits)) {
		at, err := index.Find(id)
		if err != nil {
			return fmt.Errorf("in the split, %w", err)
		} else if at < 0 {
			continue
		}
		patient := &cohort.Patients[at]
		if _, hasOwn := b.splits[patient.ID]; hasOwn && id != patient.ID && strings.EqualFold(id, patient.ID) {
			continue // Ids that differ in letter case may be different people's.
		}
		if patient.Split != data.New && patient.Split != b.splits[id] {
			return fmt.Errorf("%w (the split also spells the id %q)", twoSplits(patient.ID, patient.Split, b.splits[id]), id)
		}
		patient.Split = b.splits[id]
	}
	return nil
}
