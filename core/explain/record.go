package explain

import (
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/train"
)

// record is a visit as the model is about to see it, which a what-if may have changed.
type record struct {
	run *query.Run
	// recorded is the patient's history as it stands in the cohort, and at the visit's place in it.
	recorded train.History
	at       int
	// visit gives the diagnoses and procedures, and previous the drugs. At a
	// first visit, previous is empty.
	visit, previous train.Record
}

func recordOf(r *query.Run, q query.Question) record {
	visits, graphs := r.Cohort.Patients[q.Patient].Visits, r.Graphs[q.Patient]
	rec := record{run: r, recorded: r.Histories([]int{q.Patient})[0], at: q.Visit, visit: train.Record{Visit: visits[q.Visit], Graph: graphs[q.Visit]}}
	if q.Visit > 0 {
		rec.previous = train.Record{Visit: visits[q.Visit-1], Graph: graphs[q.Visit-1]}
	}
	return rec.edited(q.Edits...)
}

// edited returns the record with codes added or removed and the graphs that they touch searched again.
func (rec record) edited(edits ...query.Edit) record {
	var visitChanged, previousChanged bool
	for _, edit := range edits {
		target, changed := &rec.visit, &visitChanged
		if edit.Code.Kind == data.Medication {
			target, changed = &rec.previous, &previousChanged
		}
		codes := slices.Clone(target.Codes[edit.Code.Kind])
		switch at, found := slices.BinarySearch(codes, edit.Code.Index); {
		case found && edit.Remove:
			codes, *changed = slices.Delete(codes, at, at+1), true
		case !found && !edit.Remove:
			codes, *changed = slices.Insert(codes, at, edit.Code.Index), true
		}
		target.Codes[edit.Code.Kind] = codes
	}
	if visitChanged {
		rec.visit.Graph = rec.run.Search().Graph(rec.withoutDrugs())
	}
	if previousChanged {
		rec.previous.Graph = rec.run.Search().Graph(&rec.previous.Visit)
	}
	return rec
}

// withoutDrugs spares the search a tier that the explained visit does not use.
func (rec record) withoutDrugs() *data.Visit {
	rec.visit.Codes[data.Medication] = nil
	return &rec.visit.Visit
}

// history is the patient's whole history, with the record in its visit's place.
func (rec record) history() train.History {
	history := slices.Clone(rec.recorded)
	history[rec.at] = train.NewVisit(rec.run.Cohort, rec.visit, rec.previous)
	return history
}

// inputs returns the codes of one kind that the model is given, unseen ones included.
func (rec record) inputs(kind data.Kind) []data.Code {
	if kind == data.Medication {
		return query.CodesOf(kind, rec.previous.Codes[kind])
	}
	return query.CodesOf(kind, rec.visit.Codes[kind])
}

// causes returns the visit's diagnoses and procedures.
func (rec record) causes() []data.Code {
	return slices.Concat(rec.inputs(data.Diagnosis), rec.inputs(data.Procedure))
}

// edges returns the visit's graph without its own drugs, and the previous drugs' graph.
func (rec record) edges() causal.Graph {
	isDrugEdge := func(edge causal.Edge) bool { return edge.To.Kind == data.Medication }
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(rec.visit.Graph), isDrugEdge),
		slices.DeleteFunc(slices.Clone(rec.previous.Graph), func(edge causal.Edge) bool { return !isDrugEdge(edge) }))
}

func drugCode(index int32) data.Code { return data.Code{Kind: data.Medication, Index: index} }
