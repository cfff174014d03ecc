package glm

import "slices"

// clusterScores holds each cluster's score under a fitted model, and the sum of
// their outer products. Both are sparse: a patient has few codes and few strata.
type clusterScores struct {
	clusterOf []int32 // by row, numbered from 0
	scores    sparseRows
	// outer has a row per parameter: the lower triangle, with the cells off the
	// diagonal doubled.
	outer sparseRows
}

type cell struct {
	index int32
	value float64
}

// sparseRows is a matrix whose row i is cells[starts[i]:starts[i+1]].
type sparseRows struct {
	starts []int
	cells  []cell
}

func (m *sparseRows) row(i int32) []cell { return m.cells[m.starts[i]:m.starts[i+1]] }

func (m *sparseRows) dot(i int32, vector []float64) (sum float64) {
	for _, c := range m.row(i) {
		sum += c.value * vector[c.index]
	}
	return sum
}

func (m *sparseRows) transposed(width int) sparseRows {
	t := sparseRows{starts: make([]int, width+1), cells: make([]cell, len(m.cells))}
	for _, c := range m.cells {
		t.starts[c.index+1]++
	}
	for i := range width {
		t.starts[i+1] += t.starts[i]
	}
	next := slices.Clone(t.starts)
	for i := range int32(len(m.starts) - 1) {
		for _, c := range m.row(i) {
			t.cells[next[c.index]] = cell{i, c.value}
			next[c.index]++
		}
	}
	return t
}

// rowBuilder builds sparseRows a row at a time.
type rowBuilder struct {
	sparseRows
	// position says where in cells an index was last put, counting from 1.
	position []int
}

func newRowBuilder(width int) *rowBuilder {
	return &rowBuilder{sparseRows: sparseRows{starts: []int{0}}, position: make([]int, width)}
}

func (b *rowBuilder) add(index int32, value float64) {
	if b.position[index] <= b.starts[len(b.starts)-1] {
		b.cells = append(b.cells, cell{index: index})
		b.position[index] = len(b.cells)
	}
	b.cells[b.position[index]-1].value += value
}

func (b *rowBuilder) endRow() { b.starts = append(b.starts, len(b.cells)) }

func newClusterScores(m *Model) *clusterScores {
	clusterOf, scores := make([]int32, len(m.Cluster)), newRowBuilder(m.parameters())
	scores.cells = make([]cell, 0, 2*len(m.Cluster))
	for row, pattern := range m.patternOf {
		clusterOf[row] = int32(len(scores.starts) - 1)
		for _, term := range m.patterns[pattern].terms {
			scores.add(term, m.residual(row))
		}
		if m.endsCluster(row) {
			scores.endRow()
		}
	}

	byParameter := scores.transposed(m.parameters())
	outer := newRowBuilder(m.parameters())
	for parameter := range int32(m.parameters()) {
		for _, cluster := range byParameter.row(parameter) {
			for _, c := range scores.row(cluster.index) {
				if c.index < parameter {
					outer.add(c.index, 2*cluster.value*c.value)
				}
			}
			outer.add(parameter, cluster.value*cluster.value)
		}
		outer.endRow()
	}
	return &clusterScores{clusterOf: clusterOf, scores: scores.sparseRows, outer: outer.sparseRows}
}

func (c *clusterScores) clusters() int { return len(c.scores.starts) - 1 }

// dot multiplies one cluster's score by a vector of parameters.
func (c *clusterScores) dot(cluster int32, vector []float64) float64 {
	return c.scores.dot(cluster, vector)
}

// squares returns the sum of dot squared over all clusters.
func (c *clusterScores) squares(vector []float64) (sum float64) {
	for parameter, value := range vector {
		sum += value * c.outer.dot(int32(parameter), vector)
	}
	return sum
}
