package boss

import (
	"math/bits"

	"causalmed/causal/family"
)

// partition cuts counted rows into cells. A cut costs a step for each row that has the
// parent, so the work follows the codes' frequencies. Cells may be empty.
type partition struct {
	counts []family.Count // by row
	cellOf []int32        // by row
	cells  []family.Cell
	// child is, by cell, the last cell that was cut from it.
	child   []int32
	origins []int32 // scratch
}

// reset makes one cell of all the rows. Their cellOf must be 0.
func (p *partition) reset(all family.Count) {
	p.cells, p.child = append(p.cells[:0], family.Cell{Count: all}), append(p.child[:0], 0)
}

// cut moves some rows out of their cells, into new ones that also have a parent or a level.
func (p *partition) cut(rows []int32, parent uint64, level uint8) {
	cells, child, cellOf, counts, origins := p.cells, p.child, p.cellOf, p.counts, p.origins[:0]
	firstNew := int32(len(cells))
	for _, row := range rows {
		from := cellOf[row]
		to := child[from]
		if to < firstNew {
			to = int32(len(cells))
			child[from] = to
			cells, child, origins = append(cells, family.Cell{}), append(child, 0), append(origins, from)
		}
		cellOf[row], cells[to].Count = to, cells[to].Plus(counts[row])
	}
	for i, from := range origins {
		old, fresh := &cells[from], &cells[int(firstNew)+i]
		old.Count, fresh.Parents, fresh.Level = old.Minus(fresh.Count), old.Parents|parent, old.Level+level
	}
	p.cells, p.child, p.origins = cells, child, origins
}

// appendCells appends the cells that have rows.
func (p *partition) appendCells(cells []family.Cell) []family.Cell {
	for _, cell := range p.cells {
		if cell.Rows > 0 {
			cells = append(cells, cell)
		}
	}
	return cells
}

// table is the data as one variable sees them: rows that agree on its level and on all
// its candidates are merged. For a rare code that leaves a handful, however large the cohort.
type table struct {
	partition
	all family.Count
	// with lists the merged rows of each candidate, and levels those of each level but the first.
	with, levels [][]int32
	// cutBy has the candidates by which the partition is cut, beside the levels.
	cutBy uint64
}

// cutRows partitions the problem's own rows, with a variable as the outcome, by its levels and some candidates.
func (s *search) cutRows(v *node, members uint64) {
	all := family.Count{Rows: s.weight}
	for _, row := range v.Rows {
		s.rows.counts[row].Outcomes = s.rows.counts[row].Rows
		all.Outcomes += s.rows.counts[row].Rows
	}
	s.rows.reset(all)
	for i, rows := range v.Levels {
		s.rows.cut(rows, 0, uint8(i+1))
	}
	for rest := members; rest != 0; rest &= rest - 1 {
		s.rows.cut(s.candidate(v, rest).Rows, rest&-rest, 0)
	}
}

// restoreRows undoes cutRows.
func (s *search) restoreRows(v *node) {
	clear(s.rows.cellOf)
	for _, row := range v.Rows {
		s.rows.counts[row].Outcomes = 0
	}
}

// tableOf merges the rows for a variable.
func (s *search) tableOf(v *node) table {
	t := table{with: make([][]int32, len(v.Candidates)), levels: make([][]int32, len(v.Levels))}
	s.cutRows(v, v.everyCandidate())
	s.restoreRows(v)
	s.cells = s.rows.appendCells(s.cells[:0])
	t.counts, t.cellOf = make([]family.Count, len(s.cells)), make([]int32, len(s.cells))
	var sizes [MaxCandidates]int
	for _, cell := range s.cells {
		for rest := cell.Parents; rest != 0; rest &= rest - 1 {
			sizes[bits.TrailingZeros64(rest)]++
		}
	}
	for i := range t.with {
		t.with[i] = make([]int32, 0, sizes[i])
	}
	for row, cell := range s.cells {
		if t.counts[row], t.all = cell.Count, t.all.Plus(cell.Count); cell.Level > 0 {
			t.levels[cell.Level-1] = append(t.levels[cell.Level-1], int32(row))
		}
		for rest := cell.Parents; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			t.with[i] = append(t.with[i], int32(row))
		}
	}
	return t
}

// cutFor partitions the table by its levels and some candidates. It goes on from the last partition if it can.
func (s *search) cutFor(t *table, members uint64) {
	if len(t.cells) == 0 || t.cutBy&^members != 0 {
		clear(t.cellOf)
		t.reset(t.all)
		for i, rows := range t.levels {
			t.cut(rows, 0, uint8(i+1))
			s.work += len(rows)
		}
		t.cutBy = 0
	}
	for rest := members &^ t.cutBy; rest != 0; rest &= rest - 1 {
		rows := t.with[bits.TrailingZeros64(rest)]
		t.cut(rows, rest&-rest, 0)
		s.work += 2 * len(rows)
	}
	t.cutBy = members
}

// worthOf weighs the rows of one more parent against a partition.
func (s *search) worthOf(t *partition, rows []int32) (worth family.Worth) {
	if more := len(t.cells) - len(s.inside); more > 0 {
		s.inside = append(s.inside, make([]family.Count, more)...)
	}
	inside := s.inside[:len(t.cells)]
	for _, row := range rows {
		inside[t.cellOf[row]] = inside[t.cellOf[row]].Plus(t.counts[row])
	}
	for i, count := range inside {
		if count.Rows > 0 {
			s.scorer.Add(&worth, t.cells[i].Count, count)
			inside[i] = family.Count{}
		}
	}
	s.work += len(rows) + len(inside)
	return worth
}
