package nn

import (
	"fmt"
	"math"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// GINGraph is any number of molecules as one graph. Its zero value is empty.
type GINGraph[F kernel.Float] struct {
	// Atoms has a row for each atom, which lists its features.
	Atoms kernel.Pattern[F]
	// Bonds has a row for each kind of bond, which lists its features.
	Bonds kernel.Pattern[F]

	// A message depends only on its sender and the kind of bond, so atoms share them.
	messages, receivers, everyAtom kernel.Pattern[F]
}

// Bond joins two atoms of a GINGraph. Kind is a row of its Bonds.
type Bond struct{ A, B, Kind int32 }

// Connect sets the bonds, once all the atoms are in.
func (g *GINGraph[F]) Connect(bonds []Bond) {
	atoms := int32(g.Atoms.Rows())
	known, receivers := map[[2]int32]int{}, [][]int32{}
	send := func(from, to, kind int32) {
		message, found := known[[2]int32{from, kind}]
		if !found {
			message, receivers = len(known), append(receivers, nil)
			known[[2]int32{from, kind}] = message
			g.messages.Add(from)
			g.messages.Pick(atoms + kind)
		}
		receivers[message] = append(receivers[message], to)
	}
	for _, bond := range bonds {
		send(bond.A, bond.B, bond.Kind)
		send(bond.B, bond.A, bond.Kind)
	}
	for _, list := range receivers {
		for _, atom := range list {
			g.receivers.Add(atom)
		}
		g.receivers.EndRow(1)
	}
	for range atoms {
		g.everyAtom.Pick(0)
	}
}

// GIN is the graph isomorphism network (Xu et al., 2019), with the features of
// atoms and bonds of Hu et al. (2020).
type GIN[F kernel.Float] struct {
	Atoms  *autograd.Param[F]
	Layers [4]GINLayer[F]
}

// GINLayer is one round of messages.
type GINLayer[F kernel.Float] struct {
	Bonds, Epsilon *autograd.Param[F]
	// Weights have no biases, which the norms would cancel.
	Weights [2]*autograd.Param[F]
	Norm    [2]BatchNorm[F]
}

// NewGIN returns a network for so many features of atoms and of bonds.
func NewGIN[F kernel.Float](params *autograd.Params[F], name string, atomFeatures, bondFeatures, width int) *GIN[F] {
	bound := math.Sqrt(6 / float64(width+bondFeatures)) // Xavier's, for a feature of a few values
	g := &GIN[F]{Atoms: params.NewTable(name+".atoms", atomFeatures, width, bound)}
	for i := range g.Layers {
		name := fmt.Sprintf("%s.layer%d", name, i+1)
		g.Layers[i] = GINLayer[F]{
			params.NewTable(name+".bonds", bondFeatures, width, bound), params.New(name+".epsilon", 1, 1, 0),
			[2]*autograd.Param[F]{params.New(name+".x.1.weight", width, 2*width, fanIn(width)), params.New(name+".x.2.weight", 2*width, width, fanIn(2*width))},
			[2]BatchNorm[F]{NewBatchNorm(params, name+".BN1", 2*width), NewBatchNorm(params, name+".BN2", width)},
		}
	}
	return g
}

// Forward returns [atoms × width].
func (g *GIN[F]) Forward(t *autograd.Tape[F], graph *GINGraph[F], dropout float64) *autograd.Value[F] {
	x := t.Embed(g.Atoms, &graph.Atoms)
	for i, l := range g.Layers {
		messages := t.ReLU(t.Gather(t.Stack(x, t.Embed(l.Bonds, &graph.Bonds)), &graph.messages))
		own := t.ScaleRows(x, t.Gather(t.Add(t.Use(l.Epsilon), t.Constant([]F{1}, 1, 1)), &graph.everyAtom))
		a := t.Scatter(own, messages, &graph.receivers) // (1+ε) x + Σ relu(x + e)
		hidden := t.ReLU(l.Norm[0].Forward(t, t.Affine(a, l.Weights[0], nil)))
		x = t.Dropout(l.Norm[1].Forward(t, t.Affine(hidden, l.Weights[1], nil)), dropout)
		if i < len(g.Layers)-1 {
			x = t.ReLU(x)
		}
	}
	return x
}
