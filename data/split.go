package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Split says what a patient is used for.
type Split uint8

// The splits. New marks patients from outside the cohort that a model was trained on.
const (
	Train Split = iota
	Validation
	Test
	New
)

var splitNames = [...]string{"train", "validation", "test", "new"}

func (s Split) String() string { return splitNames[s] }

// MarshalText writes the split by its name.
func (s Split) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// ParseSplits reads "train", "validation", "test" or "all".
func ParseSplits(text string) ([]Split, error) {
	all := []Split{Train, Validation, Test}
	if strings.EqualFold(text, "all") {
		return all, nil
	}
	for _, split := range all {
		if strings.EqualFold(text, split.String()) {
			return []Split{split}, nil
		}
	}
	return nil, fmt.Errorf("unknown split %q: use train, validation, test or all", text)
}

// minPatients is the fewest that leave someone in each split.
const minPatients = 4

// Partition returns the cohort with its patients split as the field does it:
// the first two thirds train, half of the rest test, and the others validation.
// A shuffle seed other than 0 deals the patients in a random order instead.
// Codes are renumbered so that the training patients' come first.
func (c *Cohort) Partition(shuffleSeed uint64) (*Cohort, error) {
	n := len(c.Patients)
	if n < minPatients {
		return nil, fmt.Errorf("too few patients to split: the cohort has %d, and training, validation and test need at least %d", n, minPatients)
	}
	training := 2 * n / 3
	splits := slices.Concat(
		slices.Repeat([]Split{Train}, training),
		slices.Repeat([]Split{Test}, (n-training)/2),
		slices.Repeat([]Split{Validation}, n-training-(n-training)/2))
	if shuffleSeed != 0 {
		rand.New(rand.NewPCG(shuffleSeed, 0)).Shuffle(n, func(i, j int) { splits[i], splits[j] = splits[j], splits[i] })
	}

	var known [NumKinds][]string
	for _, kind := range Kinds {
		seen := make([]bool, len(c.Vocab[kind].Codes))
		for i, patient := range c.Patients {
			if splits[i] != Train {
				continue
			}
			for _, visit := range patient.Visits {
				for _, index := range visit.Codes[kind] {
					seen[index] = true
				}
			}
		}
		for index, code := range c.Vocab[kind].Codes {
			if seen[index] {
				known[kind] = append(known[kind], code)
			}
		}
		slices.Sort(known[kind])
	}
	if len(known[Medication]) == 0 {
		return nil, fmt.Errorf("none of the %d training patients has a medication row, so there is nothing to learn", training)
	}
	return c.Renumber(known, splits), nil
}

// Renumber copies the cohort onto vocabularies that start with the known codes.
func (c *Cohort) Renumber(known [NumKinds][]string, splits []Split) *Cohort {
	out := &Cohort{About: c.About, Patients: slices.Clone(c.Patients)}
	var moved [NumKinds][]int32
	for _, kind := range Kinds {
		out.Vocab[kind], moved[kind] = c.Vocab[kind].StartingWith(known[kind])
	}
	for i := range out.Patients {
		patient := &out.Patients[i]
		patient.Split, patient.Visits = splits[i], slices.Clone(patient.Visits)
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
