// Package valid checks the ranges of settings, so that each can be stated beside its default.
package valid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Between refuses a value outside low to high, and NaN.
func Between[T cmp.Ordered](key string, value, low, high T) error {
	return That(value >= low && value <= high, key, value, fmt.Sprintf("at least %v and at most %v", low, high))
}

// OneOf refuses a value that is none of the choices.
func OneOf[T ~string](key string, value T, choices ...T) error {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return That(slices.Contains(choices, value), key, fmt.Sprintf("%q", value), "one of: "+strings.Join(words, ", "))
}

// That refuses a value for which a rule, given in words, does not hold.
func That[T cmp.Ordered](holds bool, key string, value T, rule string) error {
	if holds {
		return nil
	}
	return fmt.Errorf("setting causalmed.%s is %v, but must be %s", key, value, rule)
}
