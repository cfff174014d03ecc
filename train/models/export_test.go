package models

import "causalmed/train"

// NetOf returns the network inside a CausalMed model.
func NetOf(model train.Model) train.Net[float32] {
	return model.(*traced).Net
}
