// Package boss finds a causal graph among 0/1 variables by best order score search
// (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld, NeurIPS 2023). Each
// variable takes its best parents from those before it in an order, and each in turn
// moves to the place where the whole graph scores best.
//
// It adds a second stage, which challenges each edge: the edge is turned round and the
// order near it is searched again. A better graph is kept. Otherwise the loss is the
// edge's margin, which says how firmly the data settle its direction.
package boss

import (
	"cmp"
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"causalmed/causal/family"
)

var Rounds = 6
var Seed uint64
var Total float64
var Work int

// MaxCandidates bounds the candidates of one variable.
const MaxCandidates = 64

// Problem is the input of a search.
type Problem struct {
	Rows int
	// Weights, unless nil, says how often each row counts.
	Weights []int32
	// Variables are in the order that the search starts from, which no required edge may run against.
	Variables []Variable
	// Penalty multiplies the price of a table's cells.
	Penalty float64
}

// Variable is a 0/1 column.
type Variable struct {
	// Rows lists those in which it is 1, ascending.
	Rows []int32
	// Levels are disjoint lists of rows in which it has a background risk of their own,
	// for reasons outside the search. They must leave some row out.
	Levels [][]int32
	// Candidates may be its parents. Reserves may too, but are only tried against the parents of a
	// settled graph. A variable that has neither is given: it comes before all others.
	Candidates, Reserves []Candidate
}

// Candidate is a possible parent.
type Candidate struct {
	Variable int
	// Cost is the likelihood that the edge must add to be worth drawing.
	Cost     float64
	Required bool
}

// Edge is an edge of the graph that scored best.
type Edge struct {
	From, To int
	// Gain is what the score would lose without the edge, and Margin what the best graph
	// that was found with its ends in the other order loses. Margin is 0 if the edge was not challenged.
	Gain, Margin float64
	// Compelled says that all graphs with the same independences agree on its direction, or that no other is allowed.
	Compelled bool
	// Negative says that To is rarer with From, given its other parents.
	Negative bool
}

type search struct {
	ctx   context.Context
	nodes []node
	// weight is that of all the rows.
	weight int32
	random *rand.Rand
	score  float64
	// budget bounds partition.work, in which all other work is counted too.
	work, budget int

	queue   []*node
	changes []change
	// pinned is the pair whose order a challenge holds fixed.
	pinned [2]*node

	scorer *family.Scorer
	rows   partition
	inside []family.Count
	cells  []family.Cell // scratch
}

// Search returns the edges, by target. If the context ends, it returns early with those that it has.
func Search(ctx context.Context, problem Problem) []Edge {
	s := newSearch(ctx, problem)
	margins := map[[2]int]float64{}
	s.sweep()
	for round := range Rounds {
		recruited := round < 3 && s.recruit()
		before := s.score
		s.sweep()
		s.challengeAll(margins)
		if !recruited && s.score < before+settled {
			break
		}
	}
	for i := range s.nodes {
		Total += s.nodes[i].parents.score
	}
	Work += s.work
	return s.edges(margins)
}

// settled is the rise in score that is worth no further round.
const settled = 1

const baseWork = 100_000_000

var WorkPerRow = 1500.0

func newSearch(ctx context.Context, problem Problem) *search {
	s := &search{ctx: ctx, nodes: make([]node, len(problem.Variables)), random: rand.New(rand.NewPCG(1, Seed)), budget: baseWork}
	s.rows = partition{counts: slices.Repeat([]family.Count{{Rows: 1}}, problem.Rows), cellOf: make([]int32, problem.Rows)}
	for row := range s.rows.counts {
		if problem.Weights != nil {
			s.rows.counts[row].Rows = problem.Weights[row]
		}
		s.weight += s.rows.counts[row].Rows
	}
	s.scorer = family.NewScorer(int(s.weight), problem.Penalty)
	for i, variable := range problem.Variables {
		s.nodes[i] = node{
			Variable: variable, id: i, given: len(variable.Candidates)+len(variable.Reserves) == 0,
			sets: map[uint64]*parentSet{}, standing: standing{place: float64(i)},
		}
		if s.nodes[i].given {
			s.nodes[i].parents = new(parentSet)
		} else {
			s.budget += int(WorkPerRow) * len(variable.Rows)
		}
	}
	s.connect(func(v *node) bool { return !v.given })
	return s
}

// challengeAll challenges each edge that could point the other way, and notes its margin.
func (s *search) challengeAll(margins map[[2]int]float64) {
	for i := range s.nodes {
		to := &s.nodes[i]
		for rest := to.parents.members; rest != 0 && !s.spent(); rest &= (rest - 1) & to.parents.members {
			if from := s.candidate(to, rest); lists(from.Candidates, to) {
				margins[[2]int{from.id, to.id}] = s.challenge(from, to)
			}
		}
	}
}

func lists(candidates []Candidate, v *node) bool {
	return slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Variable == v.id })
}

// spent reports whether the search must stop.
func (s *search) spent() bool { return s.work > s.budget || s.ctx.Err() != nil }

// sweep gives every node the chance to move. It first spaces their places out evenly.
func (s *search) sweep() {
	order := make([]*node, len(s.nodes))
	for i := range order {
		order[i] = &s.nodes[i]
	}
	slices.SortStableFunc(order, func(a, b *node) int { return cmp.Compare(a.place, b.place) })
	for place, v := range order {
		v.place = float64(place)
	}
	for _, i := range s.random.Perm(len(order)) {
		s.enqueue(order[i])
	}
	s.settle()
}

func (s *search) edges(margins map[[2]int]float64) (edges []Edge) {
	for i := range s.nodes {
		to := &s.nodes[i]
		for rest := to.parents.members; rest != 0; rest &= rest - 1 {
			from, others := s.candidate(to, rest), to.parents.members&^(rest&-rest)
			edge := Edge{
				From: from.id, To: i, Gain: to.parents.score - s.setOf(to, others).score, Margin: margins[[2]int{from.id, i}],
				Compelled: !lists(from.Candidates, to) && !lists(from.Reserves, to),
			}
			s.cutFor(&to.table, others)
			edge.Negative = s.worthOf(&to.partition, to.with[bits.TrailingZeros64(rest)]).Negative()
			edges = append(edges, edge)
		}
	}
	compel(edges)
	return edges
}
