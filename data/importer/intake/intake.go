// Package intake holds a source's records while an importer maps and filters
// them, and writes down what is left after each step. A row takes four bytes.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"causalmed/data"
	"causalmed/data/drugs"
	"causalmed/data/records"
)

// Progress is told how many bytes of a file have been read.
type Progress func(file string, read, size int64)

// Intake is one import under way.
type Intake struct {
	Drugs *drugs.Tables
	About data.About
	// ClassNames names drug classes that the drug tables do not.
	ClassNames map[string]string

	ctx      context.Context
	dir      string
	progress Progress
	funnel   data.Funnel

	visits  []*Visit
	visitAt map[string]*Visit
	last    *Visit
	labels  [data.NumKinds][]entry
	labelAt [data.NumKinds]map[entry]int32
	// offered counts every row given to Record, and strays those whose visit was not admitted.
	offered, strays [data.NumKinds]int
}

// Label is what a row says: a code, and perhaps a name for it.
type Label struct{ Code, Name string }

// Visit is one stay.
type Visit struct {
	Patient, ID, Time, Stratum string

	// place is the patient's in the scattered order.
	place uint64
	// entries are positions in the intake's labels.
	entries [data.NumKinds][]int32
}

// entry is a label with the number of rows that it stands for: 1, or 0 after a row's first code.
type entry struct {
	Label
	rows int
}

// New starts an import from a folder. The progress function may be nil.
func New(ctx context.Context, dir string, tables *drugs.Tables, progress Progress) *Intake {
	return &Intake{
		Drugs: tables, ClassNames: map[string]string{},
		ctx: ctx, dir: dir, progress: progress,
		visitAt: map[string]*Visit{},
		labelAt: [data.NumKinds]map[entry]int32{{}, {}, {}},
	}
}

// ID undoes what pandas does to a column of ids with a blank in it: 33.0 is 33.
func ID(text string) string { return strings.TrimSuffix(text, ".0") }

// Admit adds a visit, unless it is there already. Its id must be unique across patients.
func (in *Intake) Admit(patient, visit, time string) error {
	patient, visit = ID(patient), ID(visit)
	if known := in.find(visit); known != nil {
		if known.Patient != patient {
			return fmt.Errorf("visit %q belongs to both patient %q and patient %q: export the table again", visit, known.Patient, patient)
		}
		return nil
	}
	if patient == "" || visit == "" {
		return errors.New("the patient or the visit is blank: fill it in, or remove the row")
	}
	if err := cmp.Or(records.CheckIntact("patient", patient), records.CheckIntact("visit", visit), records.CheckTime(time)); err != nil {
		return err
	}
	admitted := &Visit{Patient: strings.Clone(patient), ID: strings.Clone(visit), Time: strings.Clone(time)}
	in.visits, in.visitAt[admitted.ID] = append(in.visits, admitted), admitted
	return nil
}

// Record counts a row, and gives its labels to its visit if that was admitted.
func (in *Intake) Record(visit string, kind data.Kind, labels ...Label) {
	in.offered[kind]++
	v := in.find(ID(visit))
	if v == nil {
		in.strays[kind] += min(len(labels), 1)
		return
	}
	rows := 1
	for _, label := range labels {
		v.entries[kind], rows = append(v.entries[kind], in.intern(kind, entry{label, rows})), 0
	}
}

// find remembers its last answer, since rows mostly come visit by visit.
func (in *Intake) find(visit string) *Visit {
	if in.last == nil || in.last.ID != visit {
		in.last = in.visitAt[visit]
	}
	return in.last
}

func (in *Intake) intern(kind data.Kind, e entry) int32 {
	index, seen := in.labelAt[kind][e]
	if !seen {
		index, e.Label = int32(len(in.labels[kind])), Label{strings.Clone(e.Code), strings.Clone(e.Name)}
		in.labels[kind], in.labelAt[kind][e] = append(in.labels[kind], e), index
	}
	return index
}

// Visits returns the visits that are left.
func (in *Intake) Visits() []*Visit { return in.visits }

// Has reports whether the visit has anything of a kind.
func (v *Visit) Has(kind data.Kind) bool { return len(v.entries[kind]) > 0 }

// Labels yields a visit's labels of one kind, repeats included.
func (in *Intake) Labels(v *Visit, kind data.Kind) iter.Seq[Label] {
	return func(yield func(Label) bool) {
		for _, index := range v.entries[kind] {
			if !yield(in.labels[kind][index].Label) {
				return
			}
		}
	}
}

// Rows counts the rows that are left with each label of a kind. A label that is never a row's first has 0.
func (in *Intake) Rows(kind data.Kind) map[Label]int {
	uses := make([]int, len(in.labels[kind]))
	for _, v := range in.visits {
		for _, index := range v.entries[kind] {
			uses[index]++
		}
	}
	rows := map[Label]int{}
	for index, e := range in.labels[kind] {
		if uses[index] > 0 {
			rows[e.Label] += uses[index] * e.rows
		}
	}
	return rows
}
