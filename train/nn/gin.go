package nn

import (
	"fmt"
	"math"
	"slices"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// GINGraph is any number of molecules as one graph. Its zero value is empty.
type GINGraph[F kernel.Float] struct {
	// Atoms has a row for each atom, which lists its features, as many for each.
	Atoms kernel.Pattern[F]
	// Bonds has a row for each kind of bond, which lists its features.
	Bonds kernel.Pattern[F]

	// A message depends only on its sender and the kind of bond, so atoms share them.
	messages, receivers, everyAtom kernel.Pattern[F]
	// Atoms with like features and neighbours are twins in the first layer. These
	// pick one atom of each such class, and each atom's class.
	twins, classOf kernel.Pattern[F]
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
	g.findTwins(bonds)
}

func (g *GINGraph[F]) findTwins(bonds []Bond) {
	atoms := g.Atoms.Rows()
	features, around := make([]string, atoms), make([][]string, atoms)
	for atom, count := 0, len(g.Atoms.Entries())/atoms; atom < atoms; atom++ {
		features[atom] = fmt.Sprint(g.Atoms.Entries()[atom*count:][:count])
	}
	for _, bond := range bonds {
		around[bond.A] = append(around[bond.A], fmt.Sprint(features[bond.B], bond.Kind))
		around[bond.B] = append(around[bond.B], fmt.Sprint(features[bond.A], bond.Kind))
	}
	classes := map[string]int32{}
	for atom := range atoms {
		slices.Sort(around[atom])
		name := fmt.Sprint(features[atom], around[atom])
		if _, known := classes[name]; !known {
			classes[name] = int32(len(classes))
			g.twins.Pick(int32(atom))
		}
		g.classOf.Pick(classes[name])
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
		times := func(x *autograd.Value[F], weights *autograd.Param[F]) *autograd.Value[F] {
			if i > 0 { // dropout has told the twins apart
				return t.Affine(x, weights, nil)
			}
			return t.Gather(t.Affine(t.Gather(x, &graph.twins), weights, nil), &graph.classOf)
		}
		messages := t.ReLU(t.Gather(t.Stack(x, t.Embed(l.Bonds, &graph.Bonds)), &graph.messages))
		own := t.ScaleRows(x, t.Gather(t.Add(t.Use(l.Epsilon), t.Constant([]F{1}, 1, 1)), &graph.everyAtom))
		a := t.Scatter(own, messages, &graph.receivers) // (1+ε) x + Σ relu(x + e)
		hidden := t.ReLU(l.Norm[0].Forward(t, times(a, l.Weights[0])))
		x = t.Dropout(l.Norm[1].Forward(t, times(hidden, l.Weights[1])), dropout)
		if i < len(g.Layers)-1 {
			x = t.ReLU(x)
		}
	}
	return x
}
