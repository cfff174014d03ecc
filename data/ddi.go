package data

import (
	"cmp"
	"slices"
)

// Interaction is an unordered pair of drugs, held with A < B.
type Interaction struct {
	A, B        int32
	Description string
}

// DDITable is the drug-drug interaction table (the paper's section 3.2), over
// positions in the medication vocabulary.
type DDITable struct {
	// Pairs are sorted and distinct.
	Pairs []Interaction
	// Covered says for each drug whether the table knows it. A drug that is not
	// covered has no pairs, which does not make it safe.
	Covered []bool

	partners [][]int32
	// bits has, for each drug, a bit for each later partner: 3 MB at the limit on drugs.
	bits [][]uint64
}

// NewDDITable indexes the pairs, which may repeat and come in either order.
// covered has an entry per drug; a drug with a pair always counts as covered.
func NewDDITable(pairs []Interaction, covered []bool) *DDITable {
	table := &DDITable{Covered: slices.Clone(covered), partners: make([][]int32, len(covered)), bits: make([][]uint64, len(covered))}
	for _, pair := range pairs {
		if pair.A != pair.B {
			table.Pairs = append(table.Pairs, Interaction{min(pair.A, pair.B), max(pair.A, pair.B), pair.Description})
		}
	}
	// Of repeats, the same description survives whatever the order of the rows.
	slices.SortFunc(table.Pairs, func(x, y Interaction) int {
		return cmp.Or(compareDrugs(x, y), cmp.Compare(y.Description, x.Description))
	})
	table.Pairs = slices.CompactFunc(table.Pairs, func(x, y Interaction) bool { return compareDrugs(x, y) == 0 })
	for drug := range table.bits {
		table.bits[drug] = make([]uint64, len(covered)/64+1)
	}
	for _, pair := range table.Pairs {
		table.bits[pair.A][pair.B/64] |= 1 << (pair.B % 64)
		table.Covered[pair.A], table.Covered[pair.B] = true, true
		table.partners[pair.A] = append(table.partners[pair.A], pair.B)
		table.partners[pair.B] = append(table.partners[pair.B], pair.A)
	}
	return table
}

// Translate returns the table over another vocabulary, less the drugs that it lacks.
func (t *DDITable) Translate(from, to *Vocabulary) *DDITable {
	covered := make([]bool, len(to.Codes))
	for drug, isCovered := range t.Covered {
		if index, found := to.Find(from.Codes[drug]); found {
			covered[index] = isCovered
		}
	}
	var pairs []Interaction
	for _, pair := range t.Pairs {
		a, hasA := to.Find(from.Codes[pair.A])
		b, hasB := to.Find(from.Codes[pair.B])
		if hasA && hasB {
			pairs = append(pairs, Interaction{a, b, pair.Description})
		}
	}
	return NewDDITable(pairs, covered)
}

func compareDrugs(x, y Interaction) int { return cmp.Or(cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B)) }

// Partners returns, ascending, the drugs that interact with a drug.
func (t *DDITable) Partners(drug int32) []int32 { return t.partners[drug] }

// Among returns the interacting pairs within an ascending set of drugs.
func (t *DDITable) Among(drugs []int32) []Interaction {
	var found []Interaction
	for i, a := range drugs {
		for _, b := range drugs[i+1:] {
			if t.bit(a, b) == 1 {
				at, _ := slices.BinarySearchFunc(t.Pairs, Interaction{A: a, B: b}, compareDrugs)
				found = append(found, t.Pairs[at])
			}
		}
	}
	return found
}

// CountAmong is len(Among(drugs)), without allocating.
func (t *DDITable) CountAmong(drugs []int32) (count int) {
	for i, a := range drugs {
		for _, b := range drugs[i+1:] {
			count += t.bit(a, b)
		}
	}
	return count
}

// bit is 1 if a drug interacts with a later one, and otherwise 0.
func (t *DDITable) bit(a, later int32) int {
	return int(t.bits[a][uint32(later)/64] >> (uint32(later) % 64) & 1)
}

// CoveredPairs counts the pairs within a set of drugs whose two drugs the table covers.
func (t *DDITable) CoveredPairs(drugs []int32) int {
	covered := 0
	for _, drug := range drugs {
		if t.Covered[drug] {
			covered++
		}
	}
	return covered * (covered - 1) / 2
}
