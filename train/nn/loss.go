package nn

import (
	"math"

	"causalmed/data"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// Each loss takes one visit's scores, the sigmoids of its logits, and positives,
// the ascending positions of its prescribed drugs. It returns its value and adds
// weight times its gradient to grad.

// CrossEntropy is eq. 16, a sum over drugs. Its gradient is for the logits.
func CrossEntropy[F kernel.Float](grad, logits, scores []F, positives []int32, weight F) float64 {
	// A drug's loss is max(x, 0) - x·y - ln(max(p, 1-p)). The last terms are
	// multiplied up, so that many drugs share one logarithm.
	const underflow = 1e-200
	loss, product := 0.0, 1.0
	for i, score := range scores {
		x := float64(logits[i])
		loss += (x + math.Abs(x)) / 2
		if product *= 0.5 + math.Abs(float64(score)-0.5); product < underflow {
			loss, product = loss-math.Log(product), 1
		}
		grad[i] += weight * score
	}
	for _, i := range positives {
		loss -= float64(logits[i])
		grad[i] -= weight
	}
	return loss - math.Log(product)
}

// Margin is eq. 17. Its gradient is for the scores. Two scores never differ by
// more than 1, so no hinge is ever flat and the sum over pairs is linear.
func Margin[F kernel.Float](grad, scores []F, positives []int32, weight F) float64 {
	share := F(len(positives)) / F(len(scores))
	loss := F(len(positives)) * (1 - share)
	for i, score := range scores {
		loss += share * score
		grad[i] += weight * share
	}
	for _, i := range positives {
		loss -= scores[i]
		grad[i] -= weight
	}
	return float64(loss)
}

// Adjacency returns the matrix A of eq. 18, among the first so many drugs.
func Adjacency[F kernel.Float](pairs []data.Interaction, drugs int) *kernel.Pattern[F] {
	partners := make([][]int32, drugs)
	for _, pair := range pairs {
		if int(pair.B) < drugs {
			partners[pair.A], partners[pair.B] = append(partners[pair.A], pair.B), append(partners[pair.B], pair.A)
		}
	}
	adjacency := new(kernel.Pattern[F])
	for _, row := range partners {
		for _, partner := range row {
			adjacency.Add(partner)
		}
		adjacency.EndRow(1)
	}
	return adjacency
}

// Exposures returns scores·A for all visits at once: for each drug, the summed scores of those that it interacts with.
func Exposures[F kernel.Float](t *autograd.Tape[F], scores *autograd.Value[F], adjacency *kernel.Pattern[F]) *autograd.Value[F] {
	return t.Transpose(t.Gather(t.Transpose(scores), adjacency))
}

// Interactions is eq. 18, which counts each pair in both orders. Its gradient
// is for the scores.
func Interactions[F kernel.Float](k *kernel.Set[F], grad, scores, exposures []F, weight F) float64 {
	k.AddScaled(grad, grad, exposures, 2*weight)
	return float64(k.Dot(scores, exposures))
}
