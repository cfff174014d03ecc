package explain

import (
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/train"
)

// Visit explains one prediction. WithReasons and WithStability add the slower parts.
func Visit(r *query.Run, q query.Question) (*Explanation, error) {
	policy, err := r.PolicyFor(q.Budget)
	if err != nil {
		return nil, err
	}
	patient, rec := &r.Cohort.Patients[q.Patient], recordOf(r, q)
	history := rec.history()
	seen, pass := history[q.Visit], train.TraceOf(r.Model, history, q.Visit)

	e := &Explanation{Source: sourceOf(r), Query: q, Patient: patient.ID, Split: patient.Split, Timeline: timelineOf(patient)}
	j := newJudge(r, rec.edges())
	e.addGraph(rec, seen, j.known)
	e.addWeights(history, pass.RoleWeights)
	e.addRelations(seen, pass.Relations)
	if len(q.Edits) > 0 {
		q.Edits = nil
		if e.Before, err = Visit(r, q); err != nil {
			return nil, err
		}
	}
	e.addDrugs(rec, pass.Prediction, policy)
	e.addEvidence(rec, j)
	return e, nil
}

func sourceOf(r *query.Run) Source {
	return Source{
		Cohort: r.Cohort.About.Title, Synthetic: r.Cohort.About.Synthetic,
		Model: r.Manifest.Settings.Model, Epoch: r.Epoch, Final: r.Final,
		HasDDI: r.Cohort.DDI != nil, HasTruth: len(r.Cohort.Truth) > 0,
		MinTogether: r.Manifest.Settings.Discovery.MinTogether,
	}
}

func timelineOf(patient *data.Patient) []Stay {
	timeline := make([]Stay, len(patient.Visits))
	for i, visit := range patient.Visits {
		timeline[i] = Stay{visit.ID, visit.Time, query.SizesOf(&visit)}
	}
	return timeline
}

func (e *Explanation) addGraph(rec record, seen train.Visit, known truth) {
	cohort, counts, graph := rec.run.Cohort, rec.run.Counts(), rec.edges()
	for _, kind := range data.Kinds {
		for _, code := range graph.Order(rec.inputs(kind)) {
			node := Node{Term: query.TermOf(cohort, code), Role: causal.Independent, Unseen: true}
			if role, isInput := roleIn(seen, code); isInput {
				node = Node{Term: node.Term, Role: role, Visits: visitsOf(counts, code), TooRare: counts.TooRare(code)}
			}
			e.Nodes[kind] = append(e.Nodes[kind], node)
		}
	}
	e.Order = graph.Order(rec.causes())
	for _, edge := range graph {
		e.Edges = append(e.Edges, Edge{Edge: edge, Verdict: known.edge(edge)})
	}
	e.Missed = slices.Concat(known.missed(graph, rec.causes()), known.missed(graph, rec.inputs(data.Medication)))
}

// visitsOf withholds the count of a code that so few patients have that it would tell of them.
func visitsOf(counts *causal.Counts, code data.Code) int {
	if counts.TooRare(code) {
		return 0
	}
	return counts.Visits(code)
}

func roleIn(visit train.Visit, code data.Code) (role causal.Role, isInput bool) {
	at, found := slices.BinarySearch(visit.Inputs[code.Kind], code.Index)
	if !found {
		return causal.Independent, false
	}
	return visit.Roles[code.Kind][at], true
}

// addWeights fills each node's DSA weight, here and at the patient's other visits.
func (e *Explanation) addWeights(history train.History, traced [][data.NumKinds][causal.NumRoles]float32) {
	weights := make([][data.NumKinds][causal.NumRoles]float64, len(history))
	for t := range traced {
		for kind, byRole := range traced[t] {
			for role, weight := range byRole {
				weights[t][kind][role] = float64(weight)
			}
		}
		e.RoleWeights = &weights[e.Query.Visit]
	}
	for kind, nodes := range e.Nodes {
		for i := range nodes {
			for t := range history {
				if role, isInput := roleIn(history[t], nodes[i].ID); isInput {
					nodes[i].Appearances = append(nodes[i].Appearances, Appearance{t, role, weights[t][kind][role]})
				}
			}
			if !nodes[i].Unseen {
				nodes[i].Weight = weights[e.Query.Visit][kind][nodes[i].Role]
			}
		}
	}
}

func (e *Explanation) addRelations(seen train.Visit, traced *train.Relations) {
	if traced == nil {
		return
	}
	e.Relations = &Relations{Bounds: traced.Bounds, Cooccurrence: traced.Cooccurrence, Cells: map[Pair]Relation{}}
	for kind, rows := range traced.Cells {
		for i, row := range rows {
			cause := data.Code{Kind: data.Kind(kind), Index: seen.Inputs[kind][i]}
			for j, cell := range row {
				e.Relations.Cells[Pair{cause, drugCode(seen.Inputs[data.Medication][j])}] = Relation(cell)
			}
		}
	}
}
