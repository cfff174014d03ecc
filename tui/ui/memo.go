package ui

import "weak"

// Lip Gloss takes microseconds to style, wrap or border a text. A frame has thousands, most of them those of the frame before.
// Only the program's event loop draws, so there is no lock.
var (
	rendered = memo[styled, Line]{}
	bordered = memo[styled, Line]{}
	wrapped  = memo[narrowed, string]{}
	widths   = memo[Line, int]{}
)

type styled struct {
	style Style
	text  string
}

type narrowed struct {
	line  Line
	width int
}

type memo[K comparable, V any] map[K]V

func (m memo[K, V]) get(key K, compute func() V) V {
	const most = 1 << 14
	value, known := m[key]
	if !known {
		if len(m) == most {
			clear(m)
		}
		value = compute()
		m[key] = value
	}
	return value
}

func forget() {
	clear(rendered)
	clear(bordered)
	clear(wrapped)
	clear(widths)
}

// Last keeps what was worked out from one value, such as an explanation, until there is another.
type Last[K, V any] struct {
	// of is weak, so that a hidden pane does not keep an old explanation in memory.
	of    weak.Pointer[K]
	value V
}

// Of returns what compute makes of the key, which must not be nil.
func (l *Last[K, V]) Of(key *K, compute func(*K) V) V {
	if l.of.Value() != key {
		l.of, l.value = weak.Make(key), compute(key)
	}
	return l.value
}
