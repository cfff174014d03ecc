package models

import (
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// timesRow multiplies each row of x by a parameter of one row.
func timesRow[F kernel.Float](t *autograd.Tape[F], p *autograd.Param[F], x *autograd.Value[F]) *autograd.Value[F] {
	return t.Mul(x, repeat(t, p, x.Rows))
}

// repeat returns a parameter of one row, so many times over.
func repeat[F kernel.Float](t *autograd.Tape[F], p *autograd.Param[F], rows int) *autograd.Value[F] {
	first := t.Pattern()
	for range rows {
		first.Pick(0)
	}
	return t.Gather(t.Use(p), first)
}

// repeatEach has so many rows for each row of a matrix, which pick it.
func repeatEach[F kernel.Float](t *autograd.Tape[F], counts []int32) *kernel.Pattern[F] {
	rows := t.Pattern()
	for row, count := range counts {
		for range count {
			rows.Pick(int32(row))
		}
	}
	return rows
}

// pool averages each block's rows of x by the softmax of their column of scores.
func pool[F kernel.Float](t *autograd.Tape[F], scores, x *autograd.Value[F], blocks autograd.Blocks) *autograd.Value[F] {
	return t.Blend(t.Weigh(scores, blocks, 1, false), x, blocks)
}
