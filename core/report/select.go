package report

import (
	"cmp"
	"math"
	"slices"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

// The parts of an explanation that reports show, in the order that they show them.

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// causes returns the visit's diagnoses and procedures, in causal order.
func causes(e *explain.Explanation) []*explain.Node {
	nodes := make([]*explain.Node, len(e.Order))
	for i, code := range e.Order {
		nodes[i] = e.Node(code)
	}
	return nodes
}

// judged says that a code has enough training visits to have edges and links.
func judged(node *explain.Node) bool { return !node.Unseen && !node.TooRare }

func amongCauses(edge explain.Edge) bool { return edge.To.Kind != data.Medication }
func amongDrugs(edge explain.Edge) bool  { return !amongCauses(edge) }

// drugsInPlay returns the drugs that are recommended, prescribed or dropped, by score.
func drugsInPlay(e *explain.Explanation) []explain.Drug {
	return filter(e.Drugs, func(d explain.Drug) bool { return d.Recommended || d.Prescribed || d.DroppedFor != nil })
}

// evidenceOn returns the evidence for some drugs, by cause and then in the drugs' order.
func evidenceOn(e *explain.Explanation, drugs []explain.Drug) []explain.Evidence {
	var found []explain.Evidence
	for _, cause := range e.Order {
		for _, drug := range drugs {
			if evidence, ok := e.Evidence[explain.Pair{Cause: cause, Drug: drug.ID}]; ok {
				found = append(found, evidence)
			}
		}
	}
	return found
}

func links(evidence []explain.Evidence) []explain.Evidence {
	return filter(evidence, func(x explain.Evidence) bool { return x.Linked })
}

// removed returns the associations that adjustment took away, largest first.
func removed(evidence []explain.Evidence) []explain.Evidence {
	found := filter(evidence, func(x explain.Evidence) bool { return x.Removed })
	slices.SortStableFunc(found, func(a, b explain.Evidence) int { return cmp.Compare(math.Abs(b.Crude), math.Abs(a.Crude)) })
	return found
}

// eachRelation visits the RGCN's edges, by cause and then by previous drug.
func eachRelation(e *explain.Explanation, visit func(cause, drug query.Term, relation explain.Relation)) {
	for _, cause := range causes(e) {
		for _, drug := range e.Nodes[data.Medication] {
			if relation, ok := e.Relations.Cells[explain.Pair{Cause: cause.ID, Drug: drug.ID}]; ok {
				visit(cause.Term, drug.Term, relation)
			}
		}
	}
}
