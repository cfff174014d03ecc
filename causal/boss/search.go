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
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"

	"causalmed/causal/family"
)

const (
	// A climb has at most so many rounds of challenges, the first few of which may recruit reserves.
	maxRounds, recruitingRounds = 6, 3
	// maxRestarts bounds the further climbs from random orders.
	maxRestarts = 4
	// settled is the rise in score that is worth no further round.
	settled = 1

	// Work is counted in steps of a few nanoseconds, never in time, so every run gives the same graph.
	// A search may take baseWork, and workPerRow for each 1 in its data. It restarts only below spareWork.
	baseWork, workPerRow, spareWork = 100_000_000, 6000, 40_000_000
)

// MaxCandidates bounds the candidates of one variable.
const MaxCandidates = 64

// Problem is the input of a search.
type Problem struct {
	Rows int
	// Weights, unless nil, says how often each row counts.
	Weights []int32
	// Variables are in the order that the search starts from, which no required edge may run against.
	Variables []Variable
	// Quick leaves out the restarts, and the trials of hubs as sinks.
	Quick bool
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
	// Checks are up to five given variables that each of its edges must survive. They
	// become candidates only if they explain one away.
	Checks []Candidate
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
	weight       int32
	random       *rand.Rand
	quick        bool
	score        float64
	work, budget int

	queue   []*node
	changes []change
	// pinned is the pair whose order a challenge holds fixed.
	pinned [2]*node
	// losses has, for each edge, the least loss of this round's trials that turned it.
	losses map[[2]int]float64

	scorer *family.Scorer
	// rows has the problem's own rows, from which the nodes' tables are made.
	rows  family.Partition
	cells []family.Cell // scratch
}

// Search returns the edges, by target. If the context ends, it returns early with those that it has.
func Search(ctx context.Context, problem Problem) []Edge {
	s := newSearch(ctx, problem)
	margins := s.climb()
	for i, first := 0, s.spentWork(); !s.quick && i < maxRestarts && s.spentWork()+first/2 < spareWork && ctx.Err() == nil; i++ {
		margins = s.restart(margins)
	}
	return s.edges(margins)
}

// climb searches from the present order, and returns the margins of the edges that it challenged.
func (s *search) climb() map[[2]int]float64 {
	margins := map[[2]int]float64{}
	s.sweep()
	for round := range maxRounds {
		recruited := round < recruitingRounds && s.recruit()
		before := s.score
		s.sweep()
		s.losses = map[[2]int]float64{}
		s.challengeAll()
		maps.Copy(margins, s.losses)
		if !recruited && s.score < before+settled {
			break
		}
	}
	return margins
}

// restart climbs again from a random order, and keeps the better graph of the two.
func (s *search) restart(margins map[[2]int]float64) map[[2]int]float64 {
	best, bestScore := make([]standing, len(s.nodes)), s.total()
	for i := range s.nodes {
		v := &s.nodes[i]
		best[i], v.place = v.standing, s.random.Float64()
		for rest := v.required; rest != 0; rest &= rest - 1 {
			v.place = max(v.place, s.candidate(v, rest).place+s.random.Float64()/2)
		}
	}
	s.connect(func(*node) bool { return false })
	if others := s.climb(); s.total() > bestScore+settled {
		return others
	}
	for i := range s.nodes {
		s.nodes[i].standing = best[i]
	}
	s.connect(func(*node) bool { return false })
	return margins
}

func (s *search) total() (score float64) {
	for i := range s.nodes {
		score += s.nodes[i].parents.Score
	}
	return score
}

func (s *search) spentWork() int { return s.work + 2*s.scorer.Work() }

func newSearch(ctx context.Context, problem Problem) *search {
	s := &search{ctx: ctx, quick: problem.Quick, nodes: make([]node, len(problem.Variables)), random: rand.New(rand.NewPCG(1, 0)), budget: baseWork}
	s.rows = family.NewPartition(slices.Repeat([]family.Count{{Rows: 1}}, problem.Rows))
	for row := range s.rows.Counts {
		if problem.Weights != nil {
			s.rows.Counts[row].Rows = problem.Weights[row]
		}
		s.weight += s.rows.Counts[row].Rows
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
			s.budget += workPerRow * len(variable.Rows)
		}
	}
	s.connect(func(v *node) bool { return !v.given })
	return s
}

func lists(candidates []Candidate, v *node) bool {
	return slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Variable == v.id })
}

// spent reports whether the search must stop.
func (s *search) spent() bool { return s.spentWork() > s.budget || s.ctx.Err() != nil }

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
		for rest := to.parents.Parents; rest != 0; rest &= rest - 1 {
			from, others := s.candidate(to, rest), to.parents.Parents&^(rest&-rest)
			edge := Edge{
				From: from.id, To: i, Gain: to.parents.Score - s.setOf(to, others, to.parents).Score, Margin: margins[[2]int{from.id, i}],
				Compelled: !lists(from.Candidates, to) && !lists(from.Reserves, to),
			}
			s.cutFor(&to.table, others)
			edge.Negative = s.worthOf(&to.Partition, to.with[bits.TrailingZeros64(rest)]).Negative()
			edges = append(edges, edge)
		}
	}
	compel(edges)
	return edges
}
