package glm

// design groups the rows of a problem by their distinct patterns. Parameters are
// numbered with the columns' slopes first and the strata's intercepts after them.
type design struct {
	Problem
	patterns  []pattern
	patternOf []int32 // by row
	outcome   []uint8 // by row: 0 or 1
}

// pattern is the rows that share a stratum and a set of columns.
type pattern struct {
	// terms lists the parameters that apply, ascending: slopes, then one intercept.
	terms          []int32
	rows, outcomes float64
}

func newDesign(problem Problem) *design {
	d := &design{Problem: problem, outcome: make([]uint8, len(problem.Stratum))}
	for _, row := range problem.Outcome {
		d.outcome[row] = 1
	}

	// Rows start at their stratum's root in a trie, and go one step down for each
	// column that they have.
	type trieNode struct{ parent, term, depth, lastChild, pattern int32 }
	slopes := int32(len(problem.Columns))
	trie := make([]trieNode, problem.Strata)
	for s := range trie {
		trie[s] = trieNode{term: slopes + int32(s)}
	}
	at := append([]int32(nil), problem.Stratum...)
	for column, rows := range problem.Columns {
		firstNew := int32(len(trie))
		for _, row := range rows {
			from := at[row]
			if trie[from].lastChild < firstNew {
				trie[from].lastChild = int32(len(trie))
				trie = append(trie, trieNode{parent: from, term: int32(column), depth: trie[from].depth + 1})
			}
			at[row] = trie[from].lastChild
		}
	}

	var terms []int32
	for row, end := range at {
		if trie[end].pattern == 0 { // patterns are numbered from 1 here
			from, node := len(terms), trie[end]
			terms = append(terms, make([]int32, node.depth+1)...)
			for ; node.depth > 0; node = trie[node.parent] {
				terms[from+int(node.depth)-1] = node.term
			}
			terms[len(terms)-1] = node.term
			d.patterns = append(d.patterns, pattern{terms: terms[from:]})
			trie[end].pattern = int32(len(d.patterns))
		}
		at[row] = trie[end].pattern - 1
		d.patterns[at[row]].rows++
	}
	d.patternOf = at
	for _, row := range problem.Outcome {
		d.patterns[at[row]].outcomes++
	}
	return d
}

func (d *design) parameters() int { return len(d.Columns) + d.Strata }

// dot multiplies the pattern's design vector by a vector of parameters.
func (p *pattern) dot(vector []float64) (sum float64) {
	for _, term := range p.terms {
		sum += vector[term]
	}
	return sum
}

// addTo adds a multiple of the pattern's design vector to a vector of parameters.
func (p *pattern) addTo(vector []float64, multiple float64) {
	for _, term := range p.terms {
		vector[term] += multiple
	}
}

// endsCluster reports whether a row is the last of its cluster.
func (d *design) endsCluster(row int) bool {
	return row+1 == len(d.Cluster) || d.Cluster[row+1] != d.Cluster[row]
}
