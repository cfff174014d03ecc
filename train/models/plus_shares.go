package models

import (
	"cmp"
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
)

// arithmetic is all that one visit's scores were made from.
type arithmetic struct {
	inputs            [data.NumKinds][]int32
	strength, against [len(causes)]*autograd.Param[float32]
	// These have an entry for each drug.
	background, gain, continuing []float32
}

// Of implements train.Shares. Each source of the hazard takes its part of the
// chance that the drug is called for, and each code against it its part of the cut.
func (a *arithmetic) Of(drug int32) []train.Share {
	sources := 2 + len(a.inputs[data.Diagnosis]) + len(a.inputs[data.Procedure])
	shares, objections := make([]train.Share, 2, sources), make([]float64, 2, sources)
	shares[0] = train.Share{Background: true, Value: float64(a.background[drug])}
	shares[1] = train.Share{Code: data.Code{Kind: data.Medication, Index: drug}, Value: float64(a.continuing[drug])}
	hazard, against := shares[0].Value+shares[1].Value, 0.0
	for _, kind := range causes {
		for _, code := range a.inputs[kind] {
			pair := int(code)*len(a.gain) + int(drug)
			strength := ceiling / (1 + math.Exp(-float64(a.strength[kind].Data[pair])))
			call, objection := float64(a.gain[drug])*strength, float64(a.against[kind].Data[pair])
			shares, objections = append(shares, train.Share{Code: data.Code{Kind: kind, Index: code}, Value: call}), append(objections, objection)
			hazard, against = hazard+call, against+objection
		}
	}
	called := -math.Expm1(-hazard)
	cut := called * -math.Expm1(-against)
	for i := range shares {
		shares[i].Value *= called / hazard
		if objections[i] > 0 {
			shares[i].Value -= cut * objections[i] / against
		}
	}
	shares = slices.DeleteFunc(shares, func(share train.Share) bool { return share.Value == 0 })
	slices.SortFunc(shares, func(x, y train.Share) int {
		if x.Value != y.Value {
			return cmp.Compare(y.Value, x.Value)
		}
		return cmp.Or(cmp.Compare(x.Code.Kind, y.Code.Kind), cmp.Compare(x.Code.Index, y.Code.Index))
	})
	return shares
}
