// Package pickle reads the three Python pickles that medication-recommendation
// code exchanges: records, vocabularies and the DDI matrix. It runs nothing:
// each class or function that a file names becomes an inert record of its arguments.
package pickle

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
	"golang.org/x/text/encoding/charmap"
)

// The limits on a pickle. The paper's MIMIC-IV cohort has 0.7 million lists, four deep.
const (
	maxBytes      = 128 << 20
	maxNesting    = 100
	maxContainers = 5_000_000
)

// load reads a file and gives its value, with the file's size, to convert.
func load[T any](path string, convert func(root any, size int) (T, error)) (value T, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return value, fmt.Errorf("%s is larger than %d MiB, which is the limit for a pickle: write its records as an events.csv instead", path, maxBytes>>20)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	root, err := decode(raw)
	if err == nil {
		value, err = convert(root, len(raw))
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func decode(raw []byte) (root any, err error) {
	if err := checkLimits(raw); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // gopickle panics on some damaged files.
			err = damaged(fmt.Sprint(cause))
		}
	}()
	unpickler := pickle.NewUnpickler(bytes.NewReader(raw))
	unpickler.FindClass = func(_, name string) (any, error) { return &object{name: name}, nil }
	if root, err = unpickler.Load(); err != nil && !errors.Is(err, errProtocol) {
		return nil, damaged(err.Error())
	}
	return root, err
}

var errProtocol = errors.New("NumPy values in pickle protocol 0 cannot be read: write the file again with protocol=4")

func damaged(cause string) error {
	return fmt.Errorf("this is not a pickle, or it is cut off or damaged (%.100s): copy or make it again", cause)
}

// object stands for a Python class or function, or for what calling one would have made.
type object struct {
	name  string
	args  []any
	state any
}

// Call records a call. A NumPy integer becomes an int at once, since records hold millions.
func (o *object) Call(args ...any) (any, error) {
	if o.name == "scalar" && len(args) == 2 {
		if value, ok := scalar(args[0], args[1]); ok {
			return value, nil
		}
	}
	if o.name == "encode" && len(args) == 2 && args[1] == "latin1" { // Protocols before 3 store bytes as text.
		text, _ := args[0].(string)
		raw, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
		if err != nil || strings.Contains(text, `\u0000`) { // The decoder leaves protocol 0's escapes in.
			return nil, errProtocol
		}
		return raw, nil
	}
	return &object{name: o.name, args: args}, nil
}

// PyNew records the making of an instance.
func (o *object) PyNew(args ...any) (any, error) { return &object{name: o.name, args: args}, nil }

// PySetState records an instance's fields.
func (o *object) PySetState(state any) error {
	o.state = state
	return nil
}

// sequence returns the items of a list or a tuple.
func sequence(value any) ([]any, bool) {
	switch items := value.(type) {
	case *types.List:
		return *items, true
	case *types.Tuple:
		return *items, true
	}
	return nil, false
}

// field returns a dict's entry or an instance's attribute, or nil.
func field(value any, name string) any {
	if instance, ok := value.(*object); ok {
		value = instance.state
	}
	if dict, ok := value.(*types.Dict); ok {
		for _, entry := range *dict {
			if key, ok := entry.Key.(string); ok && key == name {
				return entry.Value
			}
		}
	}
	return nil
}
