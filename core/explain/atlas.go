package explain

import (
	"cmp"
	"math"
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
)

// Entry is what the training patients say about one code.
type Entry struct {
	query.Term
	// Visits, Patients and Roles are withheld, as 0, if TooRare.
	Visits, Patients int
	Unseen, TooRare  bool
	// Links are the linked drugs of a diagnosis or procedure, or a drug's linked
	// causes, strongest first. Where the truth is known, missed links follow.
	Links []Evidence
	// Removed are the associations that adjustment took away, largest first.
	Removed []Evidence
	// Causes, Effects and Undetermined are its neighbours in the visits' graphs, commonest first.
	Causes, Effects, Undetermined []Neighbour
	// Roles counts the visits at which it took each role as an input of the model.
	Roles [causal.NumRoles]int
}

// Neighbour is a code that graphs join to an entry's.
type Neighbour struct {
	query.Term
	// Visits counts the graphs with the edge, and Share is their part of the entry's graphs.
	Visits   int
	Share    float64
	Negative bool
	Verdict  Verdict
}

// Atlas sums up a code across the training patients.
func Atlas(r *query.Run, code data.Code) (*Entry, error) {
	if err := r.CheckMined(); err != nil {
		return nil, err
	}
	entry := &Entry{Term: query.TermOf(r.Cohort, code), Unseen: query.IsUnseen(r.Cohort, code)}
	if entry.Unseen {
		return entry, nil
	}
	j := newJudge(r, nil)
	entry.addLinks(j)
	if entry.TooRare = r.Counts().TooRare(code); !entry.TooRare {
		entry.addNeighbours(r.Cohort, entry.tally(r), j.known)
	}
	return entry, nil
}

func (e *Entry) addLinks(j judge) {
	others := []data.Kind{data.Medication}
	if e.ID.Kind == data.Medication {
		others = []data.Kind{data.Diagnosis, data.Procedure}
	}
	for _, kind := range others {
		for index := range int32(j.Cohort.Vocab[kind].Known) {
			cause, drug := e.ID, data.Code{Kind: kind, Index: index}
			if kind != data.Medication {
				cause, drug = drug, cause
			}
			switch estimate, _ := j.Effects.Find(cause, drug.Index); {
			case estimate.Linked || j.known.has(cause, drug):
				e.Links = append(e.Links, j.evidence(cause, drug))
			case j.isRemoved(estimate):
				e.Removed = append(e.Removed, j.evidence(cause, drug))
			}
		}
	}
	rank := func(link Evidence) float64 {
		if !link.Linked {
			return math.Inf(-1)
		}
		return link.Effect
	}
	slices.SortStableFunc(e.Links, func(a, b Evidence) int { return cmp.Compare(rank(b), rank(a)) })
	e.Removed = Pairs(e.Removed).Removed()
}

// tally counts the code's visits, patients and roles, and returns how many graphs have each of its edges.
func (e *Entry) tally(r *query.Run) map[causal.Edge]int {
	edges := map[causal.Edge]int{}
	for _, patient := range r.Patients(data.Train) {
		visits, before := r.Cohort.Patients[patient].Visits, e.Visits
		for t := range visits {
			if !visits[t].Has(e.ID) {
				continue
			}
			e.Visits++
			if e.ID.Kind == data.Medication && t == len(visits)-1 {
				continue // a drug has a role only as the next visit's input
			}
			graph := r.Graphs[patient][t]
			e.Roles[graph.Roles(e.ID.Kind, []int32{e.ID.Index})[0]]++
			for _, edge := range graph {
				if !edge.Directed && edge.To == e.ID {
					edge.From, edge.To = edge.To, edge.From
				}
				if edge.From == e.ID || edge.To == e.ID {
					edges[edge]++
				}
			}
		}
		e.Patients += min(1, e.Visits-before)
	}
	return edges
}

func (e *Entry) addNeighbours(cohort *data.Cohort, edges map[causal.Edge]int, known truth) {
	graphs := 0
	for _, count := range e.Roles {
		graphs += count
	}
	for edge, count := range edges {
		list, other := &e.Effects, edge.To
		switch {
		case !edge.Directed:
			list = &e.Undetermined
		case edge.To == e.ID:
			list, other = &e.Causes, edge.From
		}
		*list = append(*list, Neighbour{query.TermOf(cohort, other), count, float64(count) / float64(graphs), edge.Negative, known.edge(edge)})
	}
	for _, list := range [][]Neighbour{e.Causes, e.Effects, e.Undetermined} {
		slices.SortFunc(list, func(a, b Neighbour) int {
			if order := cmp.Or(cmp.Compare(b.Visits, a.Visits), a.ID.Compare(b.ID)); order != 0 || a.Negative == b.Negative {
				return order
			}
			if a.Negative {
				return 1
			}
			return -1
		})
	}
}
