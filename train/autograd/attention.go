package autograd

import "causalmed/train/kernel"

// Block pairs the next so many queries with the keys from First up to End.
type Block struct{ Queries, First, End int }

// Blocks lay out attention over sets of any sizes, without padding. A ragged
// value has, block after block, a number for each query and each of its keys.
type Blocks []Block

// span is a block's place among the queries and in a ragged value.
type span struct{ query, queries, key, keys, cell int }

func (b Blocks) spans(yield func(span) bool) {
	var s span
	for _, block := range b {
		s.queries, s.key, s.keys = block.Queries, block.First, block.End-block.First
		if !yield(s) {
			return
		}
		s.query, s.cell = s.query+s.queries, s.cell+s.queries*s.keys
	}
}

func (b Blocks) size() (queries, cells int) {
	for s := range b.spans {
		queries, cells = queries+s.queries, cells+s.queries*s.keys
	}
	return queries, cells
}

func rowsOf[F kernel.Float](data []F, first, rows, cols int) []F {
	return data[first*cols:][:rows*cols]
}

func queryRows[F kernel.Float](s span, data []F, cols int) kernel.Matrix[F] {
	return kernel.NewMatrix(rowsOf(data, s.query, s.queries, cols), s.queries, cols)
}

func keyRows[F kernel.Float](s span, data []F, cols int) kernel.Matrix[F] {
	return kernel.NewMatrix(rowsOf(data, s.key, s.keys, cols), s.keys, cols)
}

func cells[F kernel.Float](s span, ragged []F) kernel.Matrix[F] {
	return kernel.NewMatrix(ragged[s.cell:][:s.queries*s.keys], s.queries, s.keys)
}

// Match returns a ragged column: the dot product of each query with each of its keys.
func (t *Tape[F]) Match(queries, keys *Value[F], blocks Blocks) *Value[F] {
	rows, size := blocks.size()
	require(rows == queries.Rows && queries.Cols == keys.Cols, "the blocks do not fit the queries and keys")
	v := t.record(matchOp[F]{}, size, 1, queries, keys)
	v.blocks = blocks
	t.match(v.Data, queries.Data, keys.Data, keys.Cols, blocks)
	return v
}

func (t *Tape[F]) match(ragged, queries, keys []F, width int, blocks Blocks) {
	const few = 4 // queries, for which transposing the keys does not pay
	var flipped []F
	for s := range blocks.spans {
		own := rowsOf(keys, s.key, s.keys, width)
		if s.queries <= few {
			for i := range s.queries {
				query, row := rowsOf(queries, s.query+i, 1, width), rowsOf(ragged[s.cell:], i, 1, s.keys)
				for j := range row {
					row[j] = t.Kernel.Dot(query, own[j*width:])
				}
			}
			continue
		}
		if len(own) > len(flipped) {
			flipped = t.floats.take(2 * len(own))
		}
		t.Kernel.Transpose(flipped, own, s.keys, width)
		t.Kernel.MatMul(cells(s, ragged), queryRows(s, queries, width), kernel.NewMatrix(flipped[:len(own)], width, s.keys), false)
	}
}

type matchOp[F kernel.Float] struct{}

func (matchOp[F]) Backward(t *Tape[F], v *Value[F]) {
	queryGrad, keyGrad, width := t.Grad(v.x), t.Grad(v.y), v.x.Cols
	for s := range v.blocks.spans {
		t.Kernel.MatMul(queryRows(s, queryGrad, width), cells(s, v.grad), keyRows(s, v.y.Data, width), true)
		t.Kernel.MatMul(keyRows(s, keyGrad, width), cells(s, v.grad).T(), queryRows(s, v.x.Data, width), true)
	}
}

// Weigh returns the softmax of scale times each query's ragged scores. If causal,
// a block's nth query gives weight only to its first n keys. It consumes the scores.
func (t *Tape[F]) Weigh(scores *Value[F], blocks Blocks, scale F, causal bool) *Value[F] {
	_, size := blocks.size()
	require(size == len(scores.Data), "the blocks do not fit the scores")
	v := t.consume(weighOp[F]{}, scores, nil)
	v.blocks, v.scale, v.held = blocks, scale, true
	for s := range blocks.spans {
		for i := range s.queries {
			row, seen := rowsOf(v.Data[s.cell:], i, 1, s.keys), s.keys
			if causal {
				seen = i + 1
			}
			t.softmax(row[:seen], scale)
			clear(row[seen:])
		}
	}
	return v
}

// Softmax normalizes each run of size consecutive elements. It consumes x.
func (t *Tape[F]) Softmax(x *Value[F], size int) *Value[F] {
	return t.Weigh(x, append(t.Blocks(1), Block{Queries: len(x.Data) / size, End: size}), 1, false)
}

func (t *Tape[F]) softmax(row []F, scale F) {
	if len(row) == 0 {
		return
	}
	top, total := row[0], F(0)
	for _, score := range row {
		if score > top { // several times as fast as max, which looks out for NaN
			top = score
		}
	}
	for i, score := range row {
		row[i] = scale * (score - top)
	}
	t.Kernel.Exp(row, row)
	for _, weight := range row {
		total += weight
	}
	t.Kernel.Scale(row, row, 1/total)
}

type weighOp[F kernel.Float] struct{}

func (weighOp[F]) Backward(t *Tape[F], v *Value[F]) {
	for s := range v.blocks.spans {
		for i := range s.queries {
			grad, weights := rowsOf(v.grad[s.cell:], i, 1, s.keys), rowsOf(v.Data[s.cell:], i, 1, s.keys)
			mean := t.Kernel.Dot(grad, weights)
			t.Kernel.Mul(grad, grad, weights)
			t.Kernel.AddScaled(grad, grad, weights, -mean)
		}
	}
	t.Kernel.Scale(v.grad, v.grad, v.scale)
	t.give(v.x, v.grad)
}

// Blend returns, for each query, the sum of its keys' values times its ragged
// weights. A query without keys gets zeros.
func (t *Tape[F]) Blend(weights, values *Value[F], blocks Blocks) *Value[F] {
	rows, size := blocks.size()
	require(size == len(weights.Data), "the blocks do not fit the weights")
	v := t.record(blendOp[F]{}, rows, values.Cols, weights, values)
	v.blocks = blocks
	for s := range blocks.spans {
		t.Kernel.MatMul(queryRows(s, v.Data, v.Cols), cells(s, weights.Data), keyRows(s, values.Data, v.Cols), false)
	}
	return v
}

type blendOp[F kernel.Float] struct{}

func (blendOp[F]) Backward(t *Tape[F], v *Value[F]) {
	weightGrad, valueGrad := t.floats.take(len(v.x.Data)), t.Grad(v.y)
	for s := range v.blocks.spans {
		t.Kernel.MatMul(keyRows(s, valueGrad, v.Cols), cells(s, v.x.Data).T(), queryRows(s, v.grad, v.Cols), true)
	}
	t.match(weightGrad, v.grad, v.y.Data, v.Cols, v.blocks)
	t.give(v.x, weightGrad)
}
