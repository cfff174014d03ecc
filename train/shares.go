package train

import "causalmed/data"

// Shares divides a visit's scores exactly among their sources.
type Shares interface {
	// Of returns a known drug's shares, largest first and those against it last.
	// They add up to its score. A source with no share is left out.
	Of(drug int32) []Share
}

// Share is the part of a drug's score that comes from one source.
type Share struct {
	// Background marks the share that belongs to no input, and so has no Code.
	Background bool
	// Code is a diagnosis or procedure of the visit, or the drug itself for
	// continuing it from the previous visit.
	Code data.Code
	// Value is negative for a code that counts against the drug.
	Value float64
}
