package autograd

import (
	"math"

	"causalmed/train/kernel"
)

// inverseDeviation has PyTorch's epsilon.
func inverseDeviation[F kernel.Float](variance F) F { return F(1 / math.Sqrt(float64(variance)+1e-5)) }

// LayerNorm gives each row of x mean 0 and variance 1, and then applies a gain
// and a bias to each column (Ba, Kiros and Hinton, 2016).
func (t *Tape[F]) LayerNorm(x *Value[F], gain, bias *Param[F]) *Value[F] {
	op := layerNormOp[F]{t.floats.take(len(x.Data)), t.floats.take(x.Rows), t.ones(x.Cols)}
	v := t.record(op, x.Rows, x.Cols, x, nil)
	v.weight, v.bias = gain, bias
	k, width := t.Kernel, F(x.Cols)
	for i := range x.Rows {
		standard := rowsOf(op.standard, i, 1, x.Cols)
		k.AddScaled(standard, x.Row(i), op.ones, -k.Dot(x.Row(i), op.ones)/width)
		op.scales[i] = inverseDeviation(k.Dot(standard, standard) / width)
		k.Scale(standard, standard, op.scales[i])
		k.Mul(v.Row(i), standard, gain.Data)
		k.AddScaled(v.Row(i), v.Row(i), bias.Data, 1)
	}
	return v
}

type layerNormOp[F kernel.Float] struct{ standard, scales, ones []F }

func (op layerNormOp[F]) Backward(t *Tape[F], v *Value[F]) {
	k, width, product := t.Kernel, F(v.Cols), t.floats.take(v.Cols)
	gainGrad, biasGrad := t.gradients.of(v.weight).zeroed(0), t.gradients.of(v.bias).zeroed(0)
	for i := range v.Rows {
		grad, standard := rowsOf(v.grad, i, 1, v.Cols), rowsOf(op.standard, i, 1, v.Cols)
		k.Mul(product, grad, standard)
		k.AddScaled(gainGrad, gainGrad, product, 1)
		k.AddScaled(biasGrad, biasGrad, grad, 1)
		k.Mul(grad, grad, v.weight.Data)
		mean, slope := k.Dot(grad, op.ones)/width, k.Dot(grad, standard)/width
		k.AddScaled(grad, grad, op.ones, -mean)
		k.AddScaled(grad, grad, standard, -slope)
		k.Scale(grad, grad, op.scales[i])
	}
	t.give(v.x, v.grad)
}

// Moments are the running mean and variance of each column.
type Moments[F kernel.Float] struct{ Mean, Variance []F }

// BatchNorm is LayerNorm down the columns (Ioffe and Szegedy, 2015). Training
// uses x's own moments and moves the running ones towards them. Inference uses those.
func (t *Tape[F]) BatchNorm(x *Value[F], gain, bias *Param[F], running Moments[F]) *Value[F] {
	const momentum = 0.1
	k, rows := t.Kernel, F(x.Rows)
	mean, variance := running.Mean, running.Variance
	if t.Training() {
		// Moments about the first row lose no digits to a large mean.
		first, part := t.tile(x.Row(0)), t.floats.take(bandRows*x.Cols)
		mean, variance = t.columnMeans(x, func(from, to int) (a, b []F) {
			k.AddScaled(part[:to-from], x.Data[from:to], first, -1)
			return part[:to-from], part
		})
		for j := range mean {
			mean[j], variance[j] = mean[j]+first[j], max(variance[j]-mean[j]*mean[j], 0)
			running.Mean[j] += momentum * (mean[j] - running.Mean[j])
			running.Variance[j] += momentum * (variance[j]*rows/max(rows-1, 1) - running.Variance[j])
		}
	}
	op, slope := batchNormOp[F]{t.tile(mean), t.floats.take(x.Cols)}, t.floats.take(x.Cols)
	for j := range slope {
		op.scales[j] = inverseDeviation(variance[j])
		slope[j] = gain.Data[j] * op.scales[j]
	}
	v := t.record(op, x.Rows, x.Cols, x, nil)
	v.weight, v.bias = gain, bias
	slopes, biases := t.tile(slope), t.tile(bias.Data)
	for from, to := range x.bands {
		out := v.Data[from:to]
		k.AddScaled(out, x.Data[from:to], op.means, -1)
		k.Mul(out, out, slopes)
		k.AddScaled(out, out, biases, 1)
	}
	return v
}

type batchNormOp[F kernel.Float] struct{ means, scales []F }

func (op batchNormOp[F]) Backward(t *Tape[F], v *Value[F]) {
	k, rows, scratch := t.Kernel, F(v.Rows), t.floats.take(bandRows*v.Cols)
	centred := func(from, to int) []F {
		k.AddScaled(scratch[:to-from], v.x.Data[from:to], op.means, -1)
		return scratch[:to-from]
	}
	mean, tilt := t.columnMeans(v, func(from, to int) (a, b []F) { return v.grad[from:to], centred(from, to) })
	gainGrad, biasGrad, slope := t.gradients.of(v.weight).zeroed(0), t.gradients.of(v.bias).zeroed(0), t.floats.take(v.Cols)
	for j, scale := range op.scales {
		gainGrad[j] += rows * tilt[j] * scale
		biasGrad[j] += rows * mean[j]
		tilt[j], slope[j] = tilt[j]*scale*scale, v.weight.Data[j]*scale
	}
	means, tilts, slopes := t.tile(mean), t.tile(tilt), t.tile(slope)
	for from, to := range v.bands {
		grad, along := v.grad[from:to], centred(from, to)
		k.Mul(along, along, tilts)
		k.AddScaled(grad, grad, along, -1)
		k.AddScaled(grad, grad, means, -1)
		k.Mul(grad, grad, slopes)
	}
	t.give(v.x, v.grad)
}

// bandRows is how many rows a loop takes at once: several passes over a band
// cost one over memory, as it stays in the first-level cache.
const bandRows = 8

// bands yields the start and end of each band in v's data.
func (v *Value[F]) bands(yield func(from, to int) bool) {
	size, band := v.Rows*v.Cols, bandRows*v.Cols
	for from := 0; from < size; from += band {
		if !yield(from, min(from+band, size)) {
			return
		}
	}
}

// tile repeats a row to fill a band.
func (t *Tape[F]) tile(row []F) []F {
	band := t.floats.take(bandRows * len(row))
	fill(band, row)
	return band
}

// columnMeans returns the mean row of a, and of a times b: two matrices of v's
// shape, which are given a band at a time.
func (t *Tape[F]) columnMeans(v *Value[F], band func(from, to int) (a, b []F)) (ofA, ofProducts []F) {
	k, size := t.Kernel, bandRows*v.Cols
	ofA, ofProducts = t.Floats(size), t.Floats(size)
	products := t.floats.take(size)
	for from, to := range v.bands {
		a, b := band(from, to)
		k.Mul(products[:len(a)], a, b)
		k.AddScaled(ofA[:len(a)], ofA, a, 1)
		k.AddScaled(ofProducts[:len(a)], ofProducts, products, 1)
	}
	fold := func(sums []F) []F {
		mean := t.Floats(v.Cols)
		for i := range bandRows {
			k.AddScaled(mean, mean, sums[i*v.Cols:], 1/F(v.Rows))
		}
		return mean
	}
	return fold(ofA), fold(ofProducts)
}
