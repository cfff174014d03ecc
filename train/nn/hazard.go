package nn

import (
	"math"

	"causalmed/train/kernel"
)

// leastHazard keeps the logarithm of a score, and of its complement, finite.
const leastHazard = 1e-7

// HazardScores returns (1 - exp(-hazard)) × exp(-against) for each drug: the chance
// that some cause calls for it and none vetoes it (a noisy-OR with inhibitors).
func HazardScores[F kernel.Float](hazard, against []F) []F {
	scores := make([]F, len(hazard))
	for i := range scores {
		scores[i] = F(-math.Expm1(-float64(hazard[i])))
		if against[i] > 0 {
			scores[i] *= F(math.Exp(-float64(against[i])))
		}
	}
	return scores
}

// HazardLoss is the cross-entropy of HazardScores, summed over drugs. It adds
// weight times its gradients to hazardGrad and againstGrad.
func HazardLoss[F kernel.Float](hazardGrad, againstGrad, hazard, against []F, positives []int32, weight F) (loss float64) {
	// A sure drug that was not given would have a boundless gradient.
	const certain, steepest = 16, 20
	for i := range hazard {
		h, a := float64(hazard[i]), float64(against[i])
		if len(positives) > 0 && int(positives[0]) == i {
			positives = positives[1:]
			called := -math.Expm1(-h - leastHazard)
			loss += a - math.Log(called)
			hazardGrad[i] -= weight * F((1-called)/called)
			againstGrad[i] += weight
			continue
		}
		uncalled, allowed := math.Exp(-min(h, certain)), 1.0
		if a > 0 {
			allowed = math.Exp(-a)
		}
		miss := 1 - allowed + allowed*uncalled
		if a > 0 {
			loss -= math.Log(miss)
		} else {
			loss += h
		}
		hazardGrad[i] += weight * F(allowed*uncalled/miss)
		againstGrad[i] -= weight * F(min(allowed*(1-uncalled)/miss, steepest))
	}
	return loss
}
