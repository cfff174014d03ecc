package nn

import (
	"fmt"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// Attend is scaled dot-product attention (Vaswani et al., 2017): softmax(QKᵀ/√width)·U.
func Attend[F kernel.Float](t *autograd.Tape[F], queries, keys, values *autograd.Value[F], blocks autograd.Blocks, causal bool) *autograd.Value[F] {
	return t.Blend(t.Weigh(t.Match(queries, keys, blocks), blocks, F(fanIn(keys.Cols)), causal), values, blocks)
}

// Softmax normalizes each row of x, which it consumes.
func Softmax[F kernel.Float](t *autograd.Tape[F], x *autograd.Value[F]) *autograd.Value[F] {
	return t.Softmax(x, x.Cols)
}

// Head is one head of attention.
type Head[F kernel.Float] struct{ Query, Key, Value Linear[F] }

// Heads attend side by side, each with its share of the width.
type Heads[F kernel.Float] []Head[F]

// NewHeads returns two heads, or one if the width is odd.
func NewHeads[F kernel.Float](params *autograd.Params[F], name string, width int) Heads[F] {
	heads := make(Heads[F], 2-width%2)
	for i := range heads {
		layer := func(role string) Linear[F] {
			return NewLinear(params, fmt.Sprintf("%s.%s%d", name, role, i), width, width/len(heads))
		}
		heads[i] = Head[F]{layer("query"), layer("key"), layer("value")}
	}
	return heads
}

// Memory is what heads attend to: each one's keys, and then its values.
type Memory[F kernel.Float] []*autograd.Value[F]

// Remember makes a key and a value of each row of y.
func (h Heads[F]) Remember(t *autograd.Tape[F], y *autograd.Value[F]) Memory[F] {
	memory := make(Memory[F], 0, 2*len(h))
	for _, head := range h {
		memory = append(memory, head.Key.Forward(t, y), head.Value.Forward(t, y))
	}
	return memory
}

// Forward returns the queries that it makes of x and what they find, both in x's shape.
func (h Heads[F]) Forward(t *autograd.Tape[F], x *autograd.Value[F], memory Memory[F], blocks autograd.Blocks, causal bool) (queries, found *autograd.Value[F]) {
	for i, head := range h {
		q := head.Query.Forward(t, x)
		if u := Attend(t, q, memory[2*i], memory[2*i+1], blocks, causal); i == 0 {
			queries, found = q, u
		} else {
			queries, found = t.Concat(queries, q), t.Concat(found, u)
		}
	}
	return queries, found
}

// Attention is Heads with a layer that mixes what they find.
type Attention[F kernel.Float] struct {
	Heads[F]
	Out Linear[F]
}

// NewAttention returns attention between rows of the given width.
func NewAttention[F kernel.Float](params *autograd.Params[F], name string, width int) Attention[F] {
	return Attention[F]{NewHeads(params, name, width), NewLinear(params, name+".out", width, width)}
}

// Forward keeps x's shape.
func (a Attention[F]) Forward(t *autograd.Tape[F], x *autograd.Value[F], memory Memory[F], blocks autograd.Blocks, causal bool) *autograd.Value[F] {
	_, found := a.Heads.Forward(t, x, memory, blocks, causal)
	return a.Out.Forward(t, found)
}

// FeedForward is two layers around a ReLU.
type FeedForward[F kernel.Float] struct {
	Slabs []autograd.Slab[F]
	Bias  *autograd.Param[F]
}

// NewFeedForward returns layers from the width to so many hidden units, and back.
func NewFeedForward[F kernel.Float](params *autograd.Params[F], name string, width, hidden int) FeedForward[F] {
	const slab = 64
	f := FeedForward[F]{Bias: params.New(name+".bias", 1, width, fanIn(hidden))}
	for first := 0; first < hidden; first += slab {
		units := min(slab, hidden-first)
		in := NewLinear(params, fmt.Sprintf("%s.in%d", name, first/slab), width, units)
		out := params.New(fmt.Sprintf("%s.out%d.weight", name, first/slab), units, width, fanIn(hidden))
		f.Slabs = append(f.Slabs, autograd.Slab[F]{In: in.Weight, Bias: in.Bias, Out: out})
	}
	return f
}

// Forward keeps x's shape. The dropout is of the hidden units.
func (f FeedForward[F]) Forward(t *autograd.Tape[F], x *autograd.Value[F], dropout float64) *autograd.Value[F] {
	return t.FeedForward(x, f.Slabs, f.Bias, dropout)
}
