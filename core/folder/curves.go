package folder

import (
	"cmp"

	"causalmed/train"
)

// Step is the mean loss of a few batches.
type Step struct {
	// At counts epochs: 0.5 is half way through the first.
	At     float64 `json:"at"`
	Loss   float64 `json:"loss"`
	BCE    float64 `json:"bce"`
	Margin float64 `json:"margin"`
	DDI    float64 `json:"ddi"`
	Alpha  float64 `json:"alpha"`
}

// Epoch is the record of one finished epoch.
type Epoch struct {
	Number int `json:"epoch"`
	// Seconds is its wall time, validation included.
	Seconds float64 `json:"seconds"`
	train.Epoch
}

func compareEpochs(a, b Epoch) int { return cmp.Compare(a.Validation.Jaccard, b.Validation.Jaccard) }
