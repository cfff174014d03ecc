package autograd

import (
	"slices"

	"causalmed/train/kernel"
)

// Gradients collects the gradients of a model's parameters. Goroutines may work
// on different parameters at once.
type Gradients[F kernel.Float] struct {
	kernel *kernel.Set[F]
	params []gradient[F]
	// shared, unless nil, serves each parameter in turn that is no table.
	shared *gradient[F]
}

// gradient holds a table row by row, and any other parameter as one block. Only the
// blocks that have been touched are there, side by side, so they stay in the cache.
type gradient[F kernel.Float] struct {
	width  int
	blocks []int32 // in order of first touch
	data   []F     // in the same order
	places []int32 // by block: its place in that order, from 1
	// These rows stand for the product inputsᵀ·upstream, which is yet to be added.
	inputs, upstream []F
}

// NewGradients returns empty gradients for the parameters.
func NewGradients[F kernel.Float](params *Params[F]) *Gradients[F] {
	g := &Gradients[F]{kernel: kernel.Fastest[F]()}
	for _, p := range params.List {
		blocks, width := 1, len(p.Data)
		if p.Table {
			blocks, width = p.Rows, p.Cols
		}
		g.params = append(g.params, gradient[F]{width: width, places: make([]int32, blocks)})
	}
	return g
}

// NewSum returns gradients for one goroutine, which must drain each parameter before
// it absorbs the next. They share their storage, which so stays in the cache.
func NewSum[F kernel.Float](params *Params[F]) *Gradients[F] {
	g := NewGradients(params)
	g.shared = &gradient[F]{places: make([]int32, 1)}
	return g
}

// touch returns a block, which must be overwritten unless it is started. It is
// valid until another block is touched.
func (g *gradient[F]) touch(block int32) (data []F, started bool) {
	if started = g.places[block] > 0; !started {
		g.blocks, g.data = append(g.blocks, block), slices.Grow(g.data, g.width)[:len(g.data)+g.width]
		g.places[block] = int32(len(g.blocks))
	}
	return g.data[int(g.places[block]-1)*g.width:][:g.width], started
}

// zeroed is touch for a block that will be added to.
func (g *gradient[F]) zeroed(block int32) []F {
	data, started := g.touch(block)
	if !started {
		clear(data)
	}
	return data
}

func (g *Gradients[F]) of(p *Param[F]) *gradient[F] {
	if g.shared == nil || p.Table {
		return &g.params[p.index]
	}
	g.shared.width = len(p.Data)
	return g.shared
}

// addProduct adds xᵀ·upstream to p's gradient. A few rows are smaller than their
// product, so they are kept as they are until the gradient is needed.
func (g *Gradients[F]) addProduct(p *Param[F], x, upstream []F) {
	grad := g.of(p)
	if kept := len(grad.inputs) + len(grad.upstream) + len(x) + len(upstream); kept <= len(p.Data) {
		grad.inputs, grad.upstream = append(grad.inputs, x...), append(grad.upstream, upstream...)
	} else {
		g.multiply(p, x, upstream)
	}
}

func (g *Gradients[F]) multiply(p *Param[F], x, upstream []F) {
	sum, started := g.of(p).touch(0)
	rows := len(x) / p.Rows
	g.kernel.MatMul(p.matrix(sum), kernel.NewMatrix(x, rows, p.Rows).T(), kernel.NewMatrix(upstream, rows, p.Cols), started)
}

// Absorb moves another collection's gradient of p into this one.
func (g *Gradients[F]) Absorb(p *Param[F], other *Gradients[F]) {
	into, from := g.of(p), other.of(p)
	into.inputs, into.upstream = append(into.inputs, from.inputs...), append(into.upstream, from.upstream...)
	from.inputs, from.upstream = from.inputs[:0], from.upstream[:0]
	other.Drain(p, false, func(offset int, grad []F) {
		if sum, started := into.touch(int32(offset / into.width)); started {
			g.kernel.AddScaled(sum, sum, grad, 1)
		} else {
			copy(sum, grad)
		}
	})
}

// Drain empties p's gradient, and shows use each stretch of it that a pass has
// touched, with its offset in p.Data. With all set, it shows the zeros too.
func (g *Gradients[F]) Drain(p *Param[F], all bool, use func(offset int, grad []F)) {
	grad := g.of(p)
	if len(grad.inputs) > 0 {
		g.multiply(p, grad.inputs, grad.upstream)
		grad.inputs, grad.upstream = grad.inputs[:0], grad.upstream[:0]
	}
	if all {
		for block := range grad.places {
			grad.zeroed(int32(block))
		}
	}
	for place, block := range grad.blocks {
		grad.places[block] = 0
		use(int(block)*grad.width, grad.data[place*grad.width:][:grad.width])
	}
	grad.blocks, grad.data = grad.blocks[:0], grad.data[:0]
}
