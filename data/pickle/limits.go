package pickle

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// The opcodes of protocols 0 to 5, as CPython's Lib/pickletools.py lists them, by what they do to nesting.
const (
	opMark       = '('
	opStop       = '.'
	opFrame      = 0x95
	closesMark   = "1deilotu\x90\x91"
	wrapsLast    = "as\x85\x86\x87"
	memoizes     = "pqr\x94"
	newContainer = "]})\x8f"
)

// argument says what follows an opcode: a fixed number of bytes, a length of so
// many bytes and then that much data, or lines of text.
type argument struct{ fixed, length, lines int }

var arguments = [256]argument{
	'K': {fixed: 1}, 'h': {fixed: 1}, 'q': {fixed: 1}, 0x80: {fixed: 1}, 0x82: {fixed: 1},
	'M': {fixed: 2}, 0x83: {fixed: 2},
	'J': {fixed: 4}, 'j': {fixed: 4}, 'r': {fixed: 4}, 0x84: {fixed: 4},
	'G': {fixed: 8},
	'U': {length: 1}, 'C': {length: 1}, 0x8a: {length: 1}, 0x8c: {length: 1},
	'T': {length: 4}, 'X': {length: 4}, 'B': {length: 4}, 0x8b: {length: 4},
	0x8d: {length: 8}, 0x8e: {length: 8}, 0x96: {length: 8}, opFrame: {length: 8},
	'F': {lines: 1}, 'I': {lines: 1}, 'L': {lines: 1}, 'P': {lines: 1}, 'S': {lines: 1},
	'V': {lines: 1}, 'g': {lines: 1}, 'p': {lines: 1},
	'c': {lines: 2}, 'i': {lines: 2},
}

// checkLimits walks the opcodes without building anything. The decoder trusts
// the lengths in a file, so one wrong byte could otherwise ask for terabytes.
func checkLimits(raw []byte) error {
	// A list of one item has no mark: it nests by a run of opcodes that each wrap the last value.
	var marks, wraps, containers int
	for len(raw) > 0 && raw[0] != opStop {
		op := raw[0]
		var whole bool
		if raw, whole = skipArgument(op, raw[1:]); !whole {
			return damaged("a value runs past the end of the file")
		}
		switch {
		case op == opMark:
			marks++
		case isAmong(op, closesMark):
			marks = max(marks-1, 0)
		case isAmong(op, wrapsLast):
			wraps++
		case !isAmong(op, memoizes):
			wraps = 0
		}
		if isAmong(op, newContainer) {
			containers++
		}
		if marks+wraps > maxNesting {
			return fmt.Errorf("the pickle nests more than %d deep, which is the limit: check that it is the right file", maxNesting)
		}
		if containers > maxContainers {
			return fmt.Errorf("the pickle has more than %d lists, which is the limit: write its records as an events.csv instead", maxContainers)
		}
	}
	if len(raw) == 0 {
		return damaged("it has no end")
	}
	return nil
}

func isAmong(op byte, ops string) bool { return strings.IndexByte(ops, op) >= 0 }

func skipArgument(op byte, raw []byte) (rest []byte, whole bool) {
	arg := arguments[op]
	if len(raw) < arg.fixed+arg.length {
		return nil, false
	}
	var length [8]byte
	copy(length[:], raw[:arg.length])
	raw = raw[arg.fixed+arg.length:]
	size := binary.LittleEndian.Uint64(length[:])
	if size > uint64(len(raw)) {
		return nil, false
	}
	if op != opFrame { // A frame's data is more opcodes.
		raw = raw[size:]
	}
	whole = true
	for range arg.lines {
		_, raw, whole = bytes.Cut(raw, []byte("\n"))
	}
	return raw, whole
}
