package pickle

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
	"golang.org/x/text/encoding/unicode/utf32"
)

// dtype is a little-endian NumPy element type, such as f8.
type dtype struct {
	class byte
	size  int
}

func asDtype(value any) (dtype, bool) {
	made, ok := value.(*object)
	if !ok || made.name != "dtype" || len(made.args) == 0 {
		return dtype{}, false
	}
	if state, _ := sequence(made.state); len(state) > 1 && state[1] == ">" {
		return dtype{}, false
	}
	spec, _ := made.args[0].(string)
	if spec == "" {
		return dtype{}, false
	}
	size, err := strconv.Atoi(spec[1:])
	return dtype{spec[0], size}, err == nil
}

func (d dtype) isNumber() bool {
	return strings.IndexByte("biu", d.class) >= 0 && slices.Contains([]int{1, 2, 4, 8}, d.size) ||
		d.class == 'f' && (d.size == 4 || d.size == 8)
}

// number reads the element at the start of raw.
func (d dtype) number(raw []byte) float64 {
	var wide [8]byte
	copy(wide[:], raw[:d.size])
	bits, unused := binary.LittleEndian.Uint64(wide[:]), 64-8*d.size
	switch {
	case d.class == 'f' && d.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	case d.class == 'f':
		return math.Float64frombits(bits)
	case d.class == 'i':
		return float64(int64(bits<<unused) >> unused)
	default:
		return float64(bits)
	}
}

// scalar reads a NumPy integer as an int, and a NumPy string as a string.
func scalar(kind, data any) (any, bool) {
	element, isDtype := asDtype(kind)
	raw, isBytes := data.([]byte)
	switch {
	case !isDtype || !isBytes:
		return nil, false
	case element.class == 'U':
		text, err := utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM).NewDecoder().Bytes(raw)
		return string(text), err == nil
	case element.isNumber() && element.class != 'f' && len(raw) == element.size:
		return int(element.number(raw)), true
	}
	return nil, false
}

// array is a NumPy array of numbers.
type array struct {
	shape   []any
	element dtype
	data    []byte
	// byColumn is NumPy's Fortran order.
	byColumn bool
}

func (a array) is(rows, columns int) bool {
	return slices.Equal(a.shape, []any{rows, columns}) && len(a.data) == rows*columns*a.element.size
}

// marks reports whether an element of a matrix is above 0.
func (a array) marks(row, column int) bool {
	at := row*a.shape[1].(int) + column
	if a.byColumn {
		at = column*a.shape[0].(int) + row
	}
	return a.element.number(a.data[at*a.element.size:]) > 0
}

// asArray reads an array as dill, pickle or pickle's protocol 5 stores it.
func asArray(value any) (array, bool) {
	made, ok := value.(*object)
	if !ok {
		return array{}, false
	}
	state, _ := sequence(made.state)
	if made.name == "_create_array" && len(made.args) > 2 {
		state, _ = sequence(made.args[2])
	}
	var a array
	var shape, kind, data any
	switch {
	case made.name == "_frombuffer" && len(made.args) > 3:
		data, kind, shape, a.byColumn = made.args[0], made.args[1], made.args[2], made.args[3] == "F"
	case len(state) == 5:
		shape, kind, data, a.byColumn = state[1], state[2], state[4], state[3] == true
	}
	a.shape, _ = sequence(shape)
	switch raw := data.(type) {
	case []byte:
		a.data = raw
	case *types.ByteArray:
		a.data = *raw
	case string: // Python 2
		a.data = []byte(raw)
	}
	a.element, ok = asDtype(kind)
	return a, ok && a.element.isNumber()
}
