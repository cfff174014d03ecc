package data

import "slices"

// Vocabulary lists the codes of one kind: first, sorted, the Known codes that
// training patients have, then, sorted, those that only other patients have.
// So nothing in a held-out record can move a position that a model uses.
// In a cohort that has not been split, every code is known.
type Vocabulary struct {
	Codes []string
	// Names runs parallel to Codes. A name may be empty.
	Names []string
	Known int
}

// Find returns the position of a code.
func (v *Vocabulary) Find(code string) (index int32, found bool) {
	if i, ok := slices.BinarySearch(v.Codes[:v.Known], code); ok {
		return int32(i), true
	}
	i, ok := slices.BinarySearch(v.Codes[v.Known:], code)
	return int32(v.Known + i), ok
}

// NameOf returns a code's name, which is empty for a code that the vocabulary lacks.
func (v *Vocabulary) NameOf(code string) string {
	if index, found := v.Find(code); found {
		return v.Names[index]
	}
	return ""
}

// Renumber copies the cohort onto vocabularies that start with the known codes.
func (c *Cohort) Renumber(known [NumKinds][]string) *Cohort {
	out := &Cohort{About: c.About, HasSplit: c.HasSplit, SplitsByOrder: c.SplitsByOrder, Patients: slices.Clone(c.Patients)}
	var moved [NumKinds][]int32
	for _, kind := range Kinds {
		out.Vocab[kind], moved[kind] = c.Vocab[kind].StartingWith(known[kind])
	}
	for i := range out.Patients {
		patient := &out.Patients[i]
		patient.Visits = slices.Clone(patient.Visits)
		for j := range patient.Visits {
			for kind, old := range patient.Visits[j].Codes {
				codes := slices.Clone(old)
				for k, index := range old {
					codes[k] = moved[kind][index]
				}
				slices.Sort(codes)
				patient.Visits[j].Codes[kind] = slices.Compact(codes)
			}
		}
	}
	if c.DDI != nil {
		out.DDI = c.DDI.Translate(&c.Vocab[Medication], &out.Vocab[Medication])
	}
	for _, edge := range c.Truth {
		edge.Source.Index = moved[edge.Source.Kind][edge.Source.Index]
		edge.Target.Index = moved[edge.Target.Kind][edge.Target.Index]
		out.Truth = append(out.Truth, edge)
	}
	return out
}

// StartingWith returns a vocabulary of the sorted known codes followed by v's
// others, and where each of v's positions went.
func (v *Vocabulary) StartingWith(known []string) (Vocabulary, []int32) {
	out := Vocabulary{Codes: slices.Clone(known), Known: len(known)}
	for _, code := range v.Codes {
		if _, isKnown := slices.BinarySearch(known, code); !isKnown {
			out.Codes = append(out.Codes, code)
		}
	}
	slices.Sort(out.Codes[out.Known:])
	out.Codes = slices.Compact(out.Codes)
	out.Names = make([]string, len(out.Codes))
	moved := make([]int32, len(v.Codes))
	for index, code := range v.Codes {
		moved[index], _ = out.Find(code)
		out.Names[moved[index]] = v.Names[index]
	}
	return out, moved
}
