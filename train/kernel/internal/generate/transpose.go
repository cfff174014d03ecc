package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is made to read like assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // as above
	"github.com/mmcloughlin/avo/reg"
)

// transpose turns eight rows of src into eight columns of dst, four columns of src
// at a time. A vector's halves hold rows that are four apart, so no lane is crossed.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, "func(dst, src *float32, rows, cols int)")
	Pragma("noescape")
	out, in, left := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("cols"), GP64())
	rows, cols := Load(Param("rows"), GP64()), Load(Param("cols"), GP64())
	starts := []reg.Register{in}
	for i := 1; i < lanes/2; i++ {
		starts = append(starts, GP64())
		LEAQ(at(starts[i-1], cols, 0), starts[i])
	}
	SHLQ(U8(2), cols) // four rows on

	again := newLabel("columns")
	Label(again)
	var v [4]vector
	for i, start := range starts {
		v[i] = YMM()
		VMOVUPS(Mem{Base: start}, v[i].AsX())
		VINSERTF128(U8(1), at(start, cols, 0), v[i], v[i])
		ADDQ(U8(vectorBytes/2), start)
	}
	for _, interleave := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		upper, lower := apply(interleave, v[0], v[1]), apply(interleave, v[2], v[3])
		for _, join := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
			VMOVUPS(apply(join, upper, lower), Mem{Base: out})
			LEAQ(at(out, rows, 0), out)
		}
	}
	SUBQ(U8(4), left)
	CMPQ(left, U8(4))
	JGE(LabelRef(again))
	finish()
}
