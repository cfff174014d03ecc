package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

var allTerms []query.Term

func newTerm(kind data.Kind, code, name string) query.Term {
	allTerms = append(allTerms, query.Term{ID: data.Code{Kind: kind, Index: int32(len(allTerms))}, Code: code, Name: name})
	return allTerms[len(allTerms)-1]
}

func termOf(code data.Code) query.Term { return allTerms[code.Index] }

var (
	enteritis    = newTerm(data.Diagnosis, "555.9", "Regional enteritis")
	bleeding     = newTerm(data.Diagnosis, "578.9", "Gastrointestinal bleeding")
	anaemia      = newTerm(data.Diagnosis, "285.1", "Anaemia after blood loss")
	lowVolume    = newTerm(data.Diagnosis, "276.52", "Low blood volume")
	hypertension = newTerm(data.Diagnosis, "401.9", "Hypertension")
	rare         = newTerm(data.Diagnosis, "448.0", "Hereditary haemorrhagic telangiectasia")
	unseen       = newTerm(data.Diagnosis, "X99", "")
	// refused is the code that the fake model cannot take.
	refused    = newTerm(data.Diagnosis, "274.9", "Gout")
	endoscopy  = newTerm(data.Procedure, "45.13", "Small-bowel endoscopy")
	acid       = newTerm(data.Medication, "A02B", "Acid suppressants")
	bowel      = newTerm(data.Medication, "A07E", "Bowel anti-inflammatories")
	iron       = newTerm(data.Medication, "B03A", "Iron")
	sedatives  = newTerm(data.Medication, "N05C", "Sedatives")
	opioids    = newTerm(data.Medication, "N02A", "Opioids")
	fluids     = newTerm(data.Medication, "B05B", "Intravenous fluids")
	antiemetic = newTerm(data.Medication, "A04A", "Antiemetics")
	nsaids     = newTerm(data.Medication, "M01A", "NSAIDs")
)

func pairOf(cause, drug query.Term) explain.Pair {
	return explain.Pair{Cause: cause.ID, Drug: drug.ID}
}

// links holds the effects that are not about zero, and backdoors the associations that were removed.
var (
	links = map[explain.Pair]float64{
		pairOf(enteritis, bowel): 0.88, pairOf(bleeding, acid): 0.53, pairOf(anaemia, iron): 0.74, pairOf(endoscopy, sedatives): 0.72,
		pairOf(lowVolume, fluids): 0.31, pairOf(enteritis, acid): 0.12, pairOf(bleeding, nsaids): -0.27,
		pairOf(bleeding, opioids): -0.11,
	}
	backdoors = map[explain.Pair]query.Term{
		pairOf(anaemia, acid):        bleeding,
		pairOf(bleeding, iron):       anaemia,
		pairOf(hypertension, fluids): lowVolume,
	}
)

func evidenceOf(cause, drug query.Term) explain.Evidence {
	e := explain.Evidence{Cause: cause, Drug: drug, Visits: 3, Together: 1}
	if cause == rare || cause == unseen {
		return e
	}
	pair, noise := pairOf(cause, drug), int(cause.ID.Index*5+drug.ID.Index*3)%7
	e.Enough, e.Visits, e.Together, e.Effect, e.Crude = true, 300, 24+21*noise, float64(noise-3)/100, 0.02
	if effect, linked := links[pair]; linked {
		e.Linked, e.Effect, e.Crude, e.Together, e.Verdict = true, effect, effect+0.04, int(300*max(effect, 0))+21, explain.True
	}
	if by, removed := backdoors[pair]; removed {
		e.Removed, e.Backdoor, e.Crude, e.Together, e.AdjustedFor = true, &by, 0.45, 228, []query.Term{by}
	}
	switch pair {
	case pairOf(enteritis, acid):
		e.Verdict = explain.Indirect
	case pairOf(endoscopy, opioids):
		e.Verdict = explain.Missed
	}
	e.Cooccurrence, e.Low, e.High = float64(e.Together)/300, e.Effect-0.05, e.Effect+0.05
	return e
}

func (r *fakeRun) Visit(q query.Question) (*explain.Explanation, error) {
	if slices.Contains(q.Edits, query.Edit{Code: refused.ID}) {
		return nil, errors.New("the model refuses gout")
	}
	e := &explain.Explanation{
		Source: explain.Source{
			Cohort:      "teaching cohort",
			Synthetic:   true,
			Model:       r.model,
			Epoch:       r.epoch,
			Final:       r.final,
			HasDDI:      true,
			HasTruth:    true,
			MinTogether: 5,
		},
		Query:     q,
		Patient:   strconv.Itoa(1412 + q.Patient),
		Split:     data.Test,
		Threshold: 0.5,
		Jaccard:   0.71,
		Timeline:  []explain.Stay{{ID: "1", Time: "2019-03-04"}, {ID: "2", Time: "2019-09-17 08:15:00"}, {ID: "3", Time: "2021-01-30"}},
		Evidence:  map[explain.Pair]explain.Evidence{},
	}
	if r.model != "frequent" {
		e.RoleWeights = &[data.NumKinds][causal.NumRoles]float64{{0.41, 0.19, 0.27, 0.13}, {0.04, 0.04, 0.04, 0.88}, {0.22, 0.18, 0.09, 0.51}}
		e.Relations = &explain.Relations{Bounds: []float64{0.03, 0.26, 0.5, 0.64}, Cells: map[explain.Pair]explain.Relation{}}
	}
	addGraph(e)
	addDrugs(e)
	addRelations(e)
	if len(q.Edits) > 0 {
		q.Edits = nil
		e.Before, _ = r.Visit(q)
	}
	return e, nil
}

func addGraph(e *explain.Explanation) {
	add := func(term query.Term, role causal.Role) {
		if slices.Contains(e.Query.Edits, query.Edit{Code: term.ID, Remove: true}) || term.ID.Kind == data.Medication && e.Query.Visit == 0 {
			return
		}
		node := explain.Node{Term: term, Role: role, Visits: 300, TooRare: term == rare, Unseen: term == unseen}
		if e.RoleWeights != nil && !node.Unseen {
			node.Weight = e.RoleWeights[term.ID.Kind][role]
			node.Appearances = []explain.Appearance{{Visit: e.Query.Visit, Role: role, Weight: node.Weight}}
		}
		if term == enteritis && e.Query.Visit > 0 {
			node.Appearances = slices.Insert(node.Appearances, 0, explain.Appearance{Role: causal.Independent, Weight: 0.16})
		}
		if e.Nodes[term.ID.Kind] = append(e.Nodes[term.ID.Kind], node); term.ID.Kind != data.Medication {
			e.Order = append(e.Order, term.ID)
		}
	}
	add(enteritis, causal.Causal)
	add(bleeding, causal.Middle)
	add(endoscopy, causal.Independent)
	add(anaemia, causal.Middle)
	add(lowVolume, causal.Effect)
	add(hypertension, causal.Effect)
	add(rare, causal.Independent)
	add(unseen, causal.Independent)
	add(nsaids, causal.Causal)
	add(acid, causal.Effect)
	add(bowel, causal.Independent)

	join := func(from, to query.Term, directed, negative bool, verdict explain.Verdict) {
		edge := explain.Edge{Edge: causal.Edge{From: from.ID, To: to.ID, Directed: directed, Negative: negative}, Verdict: verdict}
		switch {
		case e.Node(from.ID) == nil || e.Node(to.ID) == nil:
		case verdict == explain.Missed:
			e.Missed = append(e.Missed, edge)
		default:
			e.Edges = append(e.Edges, edge)
		}
	}
	join(enteritis, bleeding, true, false, explain.True)
	join(bleeding, endoscopy, true, false, explain.True)
	join(bleeding, anaemia, true, false, explain.True)
	join(anaemia, lowVolume, false, false, explain.False)
	join(bleeding, hypertension, true, true, explain.Reversed)
	join(bleeding, lowVolume, true, false, explain.Missed)
	join(nsaids, acid, true, false, explain.True)
}

func addDrugs(e *explain.Explanation) {
	for i, term := range []query.Term{acid, bowel, iron, sedatives, fluids, opioids, antiemetic, nsaids} {
		drug := explain.Drug{
			Term: term, Score: []float64{0.97, 0.93, 0.86, 0.78, 0.66, 0.57, 0.21, 0.04}[i],
			Prescribed: term != opioids && term != nsaids, Continued: e.Node(term.ID) != nil, Covered: term != fluids,
			BaseRate: float64(40-4*i) / 100,
		}
		for _, cause := range []query.Term{bleeding, enteritis, anaemia, lowVolume, endoscopy} {
			if effect := links[pairOf(cause, term)]; effect > 0 && e.Node(cause.ID) != nil {
				drug.For = append(drug.For, cause)
			} else if effect > 0 {
				drug.Score -= effect
			} else if effect < 0 && e.Node(cause.ID) != nil {
				drug.Against = append(drug.Against, cause)
			}
		}
		if e.Source.Model != "causalmed" && i%3 == 2 {
			drug.Score = 0.3
		}
		if drug.Recommended = drug.Score >= e.Threshold; term == opioids && e.Query.Budget != nil {
			drug.Recommended, drug.DroppedFor = false, &sedatives
		}
		if e.Drugs = append(e.Drugs, drug); drug.Recommended {
			e.Recommended.Size++
		}
	}
	slices.SortStableFunc(e.Drugs, func(a, b explain.Drug) int { return cmp.Compare(b.Score, a.Score) })
	pairs := []explain.Interaction{{A: acid, B: iron, Description: "Less acid, so less iron is absorbed"}, {A: sedatives, B: opioids}}
	e.Prescribed = explain.DrugSet{Size: 6, Interactions: pairs[:1], DDIRate: 1.0 / 15}
	for _, pair := range pairs {
		if e.Drug(pair.A.ID).Recommended && e.Drug(pair.B.ID).Recommended {
			e.Recommended.Interactions = append(e.Recommended.Interactions, pair)
			e.Recommended.DDIRate += 2 / float64(e.Recommended.Size*(e.Recommended.Size-1))
		}
	}
}

func addRelations(e *explain.Explanation) {
	for _, code := range e.Order {
		for _, drug := range e.Drugs {
			found := evidenceOf(termOf(code), drug.Term)
			e.Evidence[pairOf(found.Cause, drug.Term)] = found
			if e.Relations == nil || !drug.Continued || found.Cause == unseen {
				continue
			}
			size := float32(found.Together) / 300
			cell := explain.Relation{ToCode: []float32{size, 2 * size}, ToDrug: []float32{0.25, 0.5}, Similarity: []float32{-0.001, 0.2, size}}
			for _, bound := range e.Relations.Bounds {
				if found.Linked && found.Effect >= bound {
					cell.Type++
				}
			}
			e.Relations.Cells[pairOf(found.Cause, drug.Term)] = cell
		}
	}
}

func (r *fakeRun) WithReasons(_ context.Context, e *explain.Explanation) (*explain.Explanation, error) {
	with := *e
	with.HasReasons, with.Drugs = true, slices.Clone(e.Drugs)
	for i, drug := range with.Drugs {
		for _, cause := range drug.For {
			with.Drugs[i].Reasons = append(with.Drugs[i].Reasons, explain.Reason{Term: cause, Shift: links[pairOf(cause, drug.Term)]})
		}
		with.Drugs[i].Reasons = append(
			with.Drugs[i].Reasons,
			explain.Reason{Term: hypertension, Shift: -0.06},
			explain.Reason{Term: rare, Shift: 0.002},
		)
	}
	return &with, nil
}

func (r *fakeRun) WithStability(_ context.Context, e *explain.Explanation) (*explain.Explanation, error) {
	with := *e
	with.HasStability, with.Edges = true, slices.Clone(e.Edges)
	for i := range with.Edges {
		with.Edges[i].Present, with.Edges[i].SameDirection = float64(100-9*i)/100, float64(94-13*i)/100
	}
	return &with, nil
}

func (r *fakeRun) Atlas(code data.Code) (*explain.Entry, error) {
	entry := &explain.Entry{Term: termOf(code), Visits: 300, Patients: 212, Roles: [...]int{66, 48, 180, 6}}
	for _, other := range allTerms {
		found := evidenceOf(entry.Term, other)
		if code.Kind == data.Medication {
			found = evidenceOf(other, entry.Term)
		}
		if found.Linked {
			entry.Links = append(entry.Links, found)
		} else if found.Removed {
			entry.Removed = append(entry.Removed, found)
		}
	}
	entry.Causes = []explain.Neighbour{{Term: enteritis, Visits: 81, Share: 0.27, Verdict: explain.True}}
	for i, term := range []query.Term{anaemia, endoscopy, lowVolume, hypertension} {
		entry.Effects = append(
			entry.Effects,
			explain.Neighbour{Term: term, Visits: 180 - 54*i, Share: float64(60-18*i) / 100, Negative: term == hypertension},
		)
	}
	return entry, nil
}
