package causal

import (
	"cmp"
	"slices"

	"causalmed/data"
)

// ruling is what the user says of an edge or link from one code to another.
type ruling uint8

const (
	free ruling = iota
	required
	forbidden
)

// constraints are the user's rules, which must pass data's check, and the tiers.
type constraints struct {
	rules   []data.Rule
	rulings map[[2]data.Code]ruling
}

func newConstraints(rules []data.Rule) constraints {
	k := constraints{rules, map[[2]data.Code]ruling{}}
	for _, rule := range rules {
		k.rulings[[2]data.Code{rule.Source, rule.Target}] = forbidden
		if rule.Require {
			k.rulings[[2]data.Code{rule.Source, rule.Target}], k.rulings[[2]data.Code{rule.Target, rule.Source}] = required, forbidden
		}
	}
	return k
}

func (k constraints) on(from, to data.Code) ruling { return k.rulings[[2]data.Code{from, to}] }

// allows reports whether an edge may point one way. A requirement overrides the tiers.
func (k constraints) allows(from, to data.Code) bool {
	return k.on(from, to) == required || k.on(from, to) == free && from.Kind <= to.Kind
}

// amended returns the constraints with some edits, and those of the edits that no later one overrules.
func (k constraints) amended(cohort *data.Cohort, edits []data.Rule) (*constraints, []data.Rule, error) {
	rules := data.Amend(k.rules, edits...)
	return new(newConstraints(rules)), data.Amend(nil, edits...), cohort.CheckRules(rules)
}

// rule returns the ruling on an edge between two ranks.
func (c *Counts) rule(from, to int32) ruling {
	return c.knowledge.on(c.columns[from].code, c.columns[to].code)
}

// given returns an edge that the user requires and no search has weighed.
func (c *Counts) given(rule data.Rule) Edge {
	return Edge{
		From: rule.Source, To: rule.Target, Directed: true, Basis: ByUser, Required: true,
		Negative: c.pairOfCodes(rule.Source, rule.Target).product < 0,
	}
}

// impose edits a graph in place so that it keeps some of the rules, without a new search. An
// edge whose direction is forbidden is turned if it may be, and otherwise dropped.
func (k constraints) impose(counts *Counts, graph Graph, rules []data.Rule) Graph {
	for _, rule := range rules {
		at := slices.IndexFunc(graph, func(e Edge) bool { return e.joins(rule.Source, rule.Target) })
		var old Edge
		if at >= 0 {
			old = graph[at]
			graph = slices.Delete(graph, at, at+1)
		}
		switch {
		case rule.Require:
			edge := counts.given(rule)
			if at >= 0 {
				edge.Negative, edge.Gain = old.Negative, old.Gain
			}
			graph = k.force(graph, edge)
		case at < 0:
		case old.From == rule.Target && old.Directed && k.allows(old.From, old.To):
			graph = append(graph, old)
		default:
			graph = k.offer(graph, Edge{From: rule.Target, To: rule.Source, Directed: true, Basis: ByUser, Negative: old.Negative, Gain: old.Gain})
		}
	}
	slices.SortFunc(graph, compareEnds)
	return graph
}

// imposeWithin imposes the rules that concern a visit's graph.
func (k constraints) imposeWithin(counts *Counts, graph Graph, visit *data.Visit) Graph {
	var rules []data.Rule
	for _, rule := range k.rules {
		if visit.Has(rule.Source) && visit.Has(rule.Target) && !crossesToDrugs(rule.Source, rule.Target) {
			rules = append(rules, rule)
		}
	}
	return k.impose(counts, graph, rules)
}

// offer adds an edge if it is allowed and closes no cycle.
func (k constraints) offer(graph Graph, edge Edge) Graph {
	if k.allows(edge.From, edge.To) && graph.path(edge.To, edge.From) == nil {
		return append(graph, edge)
	}
	return graph
}

// force adds a required edge. On each cycle that it would close, the weakest edge is turned, and left open.
func (k constraints) force(graph Graph, edge Edge) Graph {
	var turned Graph
	for path := graph.path(edge.To, edge.From); path != nil; path = graph.path(edge.To, edge.From) {
		// The rules have no cycle, so some edge is not required.
		path = slices.DeleteFunc(path, func(i int) bool { return k.on(graph[i].From, graph[i].To) == required })
		at := slices.MinFunc(path, func(i, j int) int { return cmp.Compare(graph[i].Gain, graph[j].Gain) })
		turned = append(turned, Edge{From: graph[at].To, To: graph[at].From, Negative: graph[at].Negative, Gain: graph[at].Gain})
		graph = slices.Delete(graph, at, at+1)
	}
	graph = append(graph, edge)
	for _, other := range turned {
		graph = k.offer(graph, other)
	}
	return graph
}

// path returns the positions of the edges on a shortest path from one code to another, or nil.
func (g Graph) path(from, to data.Code) (path []int) {
	leaving := map[data.Code][]int{}
	for i, edge := range g {
		leaving[edge.From] = append(leaving[edge.From], i)
	}
	reachedBy := map[data.Code]int{}
	for queue := []data.Code{from}; len(queue) > 0; queue = queue[1:] {
		for _, i := range leaving[queue[0]] {
			if _, reached := reachedBy[g[i].To]; !reached {
				reachedBy[g[i].To], queue = i, append(queue, g[i].To)
			}
		}
	}
	for _, reached := reachedBy[to]; reached && to != from; to = g[reachedBy[to]].From {
		path = append(path, reachedBy[to])
	}
	return path
}
