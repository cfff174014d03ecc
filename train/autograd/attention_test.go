package autograd_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"causalmed/train/autograd"
	"causalmed/train/nn"
	"causalmed/train/traintest"
)

// checkLayer holds a layer's gradients to finite differences, under a loss that weighs each output differently.
func checkLayer(t *testing.T, params *autograd.Params[float64], layer func(*autograd.Tape[float64]) *autograd.Value[float64]) {
	traintest.Scramble(params, 0.5)
	traintest.CheckGradients(t, params, func(tape *autograd.Tape[float64]) {
		out := layer(tape)
		for i, grad := 0, tape.Grad(out); i < len(grad); i++ {
			grad[i] = math.Sin(float64(i))
			tape.Loss += grad[i] * out.Data[i]
		}
	})
}

func TestAttentionOverRaggedBlocksMatchesFiniteDifferences(t *testing.T) {
	for causal, blocks := range map[bool]autograd.Blocks{
		false: {{Queries: 1, End: 3}, {Queries: 0, End: 2}, {Queries: 2, First: 4, End: 4}, {Queries: 5, First: 1, End: 8}},
		true:  {{Queries: 2, End: 2}, {Queries: 6, First: 2, End: 8}},
	} {
		var params autograd.Params[float64]
		q, k, u := params.New("q", 8, 3, 1), params.New("k", 8, 3, 1), params.New("u", 8, 2, 1)
		checkLayer(t, &params, func(tape *autograd.Tape[float64]) *autograd.Value[float64] {
			return nn.Attend(tape, tape.Use(q), tape.Use(k), tape.Use(u), blocks, causal)
		})
	}
}

func TestAWideFeedForwardIsTheSumOfItsSlabs(t *testing.T) {
	var params autograd.Params[float64]
	x, wide := params.New("x", 3, 2, 1), nn.NewFeedForward(&params, "ff", 2, 150)
	tape := autograd.NewTape[float64]()
	want := tape.Affine(tape.Zeros(3, 2), params.New("zero", 2, 2, 0), wide.Bias)
	for _, slab := range wide.Slabs {
		want = tape.Add(want, tape.Affine(tape.ReLU(tape.Affine(tape.Use(x), slab.In, slab.Bias)), slab.Out, nil))
	}
	assert.Len(t, wide.Slabs, 3)
	assert.InDeltaSlice(t, want.Data, wide.Forward(tape, tape.Use(x), 0.3).Data, 1e-12)
	checkLayer(t, &params, func(tape *autograd.Tape[float64]) *autograd.Value[float64] {
		return wide.Forward(tape, tape.Use(x), 0.3)
	})
}

func TestBatchNormUsesTheBatchOnlyInTraining(t *testing.T) {
	var params autograd.Params[float64]
	norm, tape := nn.NewBatchNorm(&params, "norm", 1), autograd.NewTape[float64]()
	tape.Train(autograd.NewGradients(&params), 1, 1)
	assert.InDeltaSlice(t, []float64{-1, 1}, norm.Forward(tape, tape.Constant([]float64{8, 12}, 2, 1)).Data, 1e-5)
	// The running moments go a tenth of the way to a mean of 10 and an unbiased variance of 8.
	tape.Infer()
	assert.InDelta(t, (5-1)/math.Sqrt(1.7), norm.Forward(tape, tape.Constant([]float64{5}, 1, 1)).Data[0], 1e-4)

	x, wide := params.New("x", 19, 3, 1), nn.NewBatchNorm(&params, "wide", 3)
	checkLayer(t, &params, func(tape *autograd.Tape[float64]) *autograd.Value[float64] { return wide.Forward(tape, tape.Use(x)) })
}

func TestAFeedForwardTooLargeToKeepHasTheSameGradients(t *testing.T) {
	var params autograd.Params[float64]
	x, wide := params.New("x", 3, 2, 1), nn.NewFeedForward(&params, "ff", 2, 2048)
	withIdleRows := func(rows int) map[string][]float64 {
		return traintest.Gradients(&params, func(tape *autograd.Tape[float64]) {
			copy(tape.Grad(wide.Forward(tape, tape.Stack(tape.Use(x), tape.Zeros(rows, 2)), 0)), []float64{1, -2, 3, 4, -5, 6})
		})
	}
	assert.Equal(t, withIdleRows(1), withIdleRows(2049))
}
