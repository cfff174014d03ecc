package models

import (
	"fmt"
	"math"
	"slices"

	"causalmed/data/smiles"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// fingerprints returns SafeDrug's V, [drugs × dim]: two rounds of messages over
// each molecule, summed over its atoms. Its weights are random, as the authors
// never train them.
func (c *chemistry[F]) fingerprints(seed uint64, dim int) []F {
	const radius, rounds = 2, 2
	g := newAtomGraph(c.molecules)
	for range radius {
		g.refine()
	}
	var labels, neighbourhoods, molecules kernel.Pattern[F]
	for atom, label := range g.labels {
		labels.Pick(label)
		for _, link := range g.links[atom] {
			neighbourhoods.Add(link.atom)
		}
		neighbourhoods.Pick(int32(atom))
	}
	for i := 1; i < len(g.starts); i++ {
		molecules.AddRange(g.starts[i-1], g.starts[i])
		molecules.EndRow(1)
	}
	t, params := autograd.NewTape[F](), &autograd.Params[F]{Seed: seed}
	x := t.Embed(params.NewTable("labels", g.distinct, dim, unitVariance), &labels)
	for round := range rounds {
		x = t.Gather(t.ReLU(nn.NewLinear(params, fmt.Sprint("round", round), dim, dim).Forward(t, x)), &neighbourhoods)
	}
	return slices.Clone(t.Gather(t.Gather(x, &molecules), &c.classes).Data)
}

// standardize brings the vectors that are not zero to a mean square of 1, takes
// away their mean, and scales them again. As they come they are long and nearly
// parallel, so that σ(V q) starts saturated and tells few drugs apart.
func standardize[F kernel.Float](vectors []F, dim int) {
	k, mean := kernel.Portable[F](), make([]F, dim)
	rows := slices.DeleteFunc(slices.Collect(slices.Chunk(vectors, dim)), func(row []F) bool { return k.Dot(row, row) == 0 })
	rescale := func(row []F) { k.Scale(row, row, F(1/math.Sqrt(float64(k.Dot(row, row))/float64(dim)+1e-9))) }
	for _, row := range rows {
		rescale(row)
		k.AddScaled(mean, mean, row, 1/F(len(rows)))
	}
	for _, row := range rows {
		k.AddScaled(row, row, mean, -1)
		rescale(row)
	}
}

// atomGraph is molecules whose hydrogens are atoms too, with a label on each atom.
type atomGraph struct {
	starts   []int32 // of each molecule, and then the end
	links    [][]atomLink
	labels   []int32
	distinct int
}

type atomLink struct {
	atom int32
	bond smiles.BondType
}

// newAtomGraph labels atoms by element and aromaticity.
func newAtomGraph(molecules []smiles.Molecule) *atomGraph {
	g := &atomGraph{starts: []int32{0}}
	var names []string
	add := func(atom smiles.Atom) int32 {
		names, g.links = append(names, fmt.Sprint(atom.Element, atom.Aromatic)), append(g.links, nil)
		return int32(len(names) - 1)
	}
	join := func(a, b int32, bond smiles.BondType) {
		g.links[a], g.links[b] = append(g.links[a], atomLink{b, bond}), append(g.links[b], atomLink{a, bond})
	}
	for _, molecule := range molecules {
		places := make([]int32, len(molecule.Atoms))
		for i, atom := range molecule.Atoms {
			places[i] = add(atom)
			for range atom.Hydrogens {
				join(places[i], add(smiles.Atom{Element: smiles.Hydrogen}), smiles.Single)
			}
		}
		for _, bond := range molecule.Bonds {
			join(places[bond.A], places[bond.B], bond.Type)
		}
		g.starts = append(g.starts, int32(len(names)))
	}
	g.relabel(names)
	return g
}

// refine labels each atom by its label, and those of its neighbours with their
// bonds (Weisfeiler and Leman, 1968).
func (g *atomGraph) refine() {
	names := make([]string, len(g.labels))
	for atom, links := range g.links {
		around := make([]int, len(links))
		for i, link := range links {
			around[i] = int(g.labels[link.atom])*bondTypes + int(link.bond)
		}
		slices.Sort(around)
		names[atom] = fmt.Sprint(g.labels[atom], around)
	}
	g.relabel(names)
}

func (g *atomGraph) relabel(names []string) {
	numbers := map[string]int32{}
	g.labels = g.labels[:0]
	for _, name := range names {
		if _, known := numbers[name]; !known {
			numbers[name] = int32(len(numbers))
		}
		g.labels = append(g.labels, numbers[name])
	}
	g.distinct = len(numbers)
}
