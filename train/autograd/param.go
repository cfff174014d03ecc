package autograd

import (
	"hash/fnv"
	"math/rand/v2"

	"causalmed/train/kernel"
)

// Param is a row-major matrix of learned weights.
type Param[F kernel.Float] struct {
	Name       string
	Rows, Cols int
	Data       []F
	// Table marks an embedding table: a pass touches only a few of its rows.
	Table bool
	// Pace multiplies the learning rate for this parameter. It starts at 1.
	Pace F
	// NonNegative has the optimizer stop each weight at zero.
	NonNegative bool

	index      int
	transposed []F
}

// Refresh must be called between a change to Data and the next Backward. It
// renews the transposed copy that lets one matrix kernel serve both directions.
func (p *Param[F]) Refresh() {
	if p.Table {
		return
	}
	if p.transposed == nil {
		p.transposed = make([]F, len(p.Data))
	}
	kernel.Transpose(p.transposed, p.Data, p.Rows, p.Cols)
}

// Params is all the weights of a model, in order of creation.
type Params[F kernel.Float] struct {
	// Seed, with a parameter's name, sets its first values. So models that
	// share a part start with the same weights there.
	Seed uint64
	List []*Param[F]
}

// New adds a parameter that starts uniform within ±bound.
func (ps *Params[F]) New(name string, rows, cols int, bound float64) *Param[F] {
	p := &Param[F]{Name: name, Rows: rows, Cols: cols, Data: make([]F, rows*cols), Pace: 1, index: len(ps.List)}
	if bound != 0 {
		hash := fnv.New64a()
		hash.Write([]byte(name))
		random := rand.New(rand.NewPCG(ps.Seed, hash.Sum64()))
		for i := range p.Data {
			p.Data[i] = F(bound * (2*random.Float64() - 1))
		}
	}
	ps.List = append(ps.List, p)
	return p
}

// NewTable is New for an embedding table, which only Embed may read.
func (ps *Params[F]) NewTable(name string, rows, cols int, bound float64) *Param[F] {
	p := ps.New(name, rows, cols, bound)
	p.Table = true
	return p
}

// Gradients collects the gradients of a model's parameters. Goroutines may work
// on different parameters at once.
type Gradients[F kernel.Float] struct {
	kernel *kernel.Set[F]
	params []gradient[F]
}

// gradient holds a table row by row, and any other parameter as one block.
// A block that has not been touched holds stale numbers, so none is ever cleared.
type gradient[F kernel.Float] struct {
	data    []F
	width   int
	touched []bool
	blocks  []int32 // those touched, in order of first touch
}

// NewGradients returns empty gradients for the parameters.
func NewGradients[F kernel.Float](params *Params[F]) *Gradients[F] {
	g := &Gradients[F]{kernel: kernel.Fastest[F]()}
	for _, p := range params.List {
		blocks, width := 1, len(p.Data)
		if p.Table {
			blocks, width = p.Rows, p.Cols
		}
		g.params = append(g.params, gradient[F]{make([]F, len(p.Data)), width, make([]bool, blocks), make([]int32, 0, blocks)})
	}
	return g
}

// touch returns a block, which must be overwritten unless it is started.
func (g *gradient[F]) touch(block int32) (data []F, started bool) {
	if started = g.touched[block]; !started {
		g.touched[block] = true
		g.blocks = append(g.blocks, block)
	}
	return g.data[int(block)*g.width:][:g.width], started
}

// zeroed returns a block for adding to.
func (g *gradient[F]) zeroed(block int32) []F {
	data, started := g.touch(block)
	if !started {
		clear(data)
	}
	return data
}

func (g *Gradients[F]) of(p *Param[F]) *gradient[F] { return &g.params[p.index] }

// Absorb moves another collection's gradient of p into this one.
func (g *Gradients[F]) Absorb(p *Param[F], other *Gradients[F]) {
	into := g.of(p)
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
	if all {
		for block := range grad.touched {
			grad.zeroed(int32(block))
		}
		use(0, grad.data)
	}
	for _, block := range grad.blocks {
		grad.touched[block] = false
		if offset := int(block) * grad.width; !all {
			use(offset, grad.data[offset:][:grad.width])
		}
	}
	grad.blocks = grad.blocks[:0]
}
