package smiles

import "slices"

type graph struct {
	Molecule
	links  [][]link // of each atom
	cyclic []bool   // for each bond, that it is in a ring
}

// link is a bond, seen from one end.
type link struct{ atom, bond int }

func newGraph(m Molecule) *graph {
	g := &graph{m, make([][]link, len(m.Atoms)), make([]bool, len(m.Bonds))}
	for i, bond := range m.Bonds {
		g.links[bond.A] = append(g.links[bond.A], link{bond.B, i})
		g.links[bond.B] = append(g.links[bond.B], link{bond.A, i})
	}
	return g
}

// findRings marks every bond that is no bridge (Tarjan, 1974). An unmarked bond
// is then aromatic if it is in a ring and both its atoms are, and else single.
func (g *graph) findRings() {
	depths := make([]int, len(g.Atoms))
	// search returns the least depth that the atom's subtree reaches.
	var search func(from link, depth int) int
	search = func(from link, depth int) int {
		depths[from.atom] = depth
		least := depth
		for _, next := range g.links[from.atom] {
			if next.bond == from.bond {
				continue
			}
			reach := depths[next.atom]
			if reach == 0 {
				reach = search(next, depth+1)
			}
			if reach <= depth {
				g.cyclic[next.bond], g.Atoms[from.atom].InRing, g.Atoms[next.atom].InRing = true, true, true
			}
			least = min(least, reach)
		}
		return least
	}
	for atom := range g.Atoms {
		if depths[atom] == 0 {
			search(link{atom, none}, 1)
		}
	}
	for i, bond := range g.Bonds {
		switch {
		case bond.Type != unmarked:
		case g.cyclic[i] && g.Atoms[bond.A].Aromatic && g.Atoms[bond.B].Aromatic:
			g.Bonds[i].Type = Aromatic
		default:
			g.Bonds[i].Type = Single
		}
	}
}

// findAromaticRings applies Hückel's rule, 4n+2 electrons, to each ring of five
// to seven atoms, and to the outline of each two that share one bond.
func (g *graph) findAromaticRings() {
	electrons := make([]int, len(g.Atoms))
	for atom := range electrons {
		electrons[atom] = g.electrons(atom)
	}
	judge := func(bonds []int) {
		twice := 0 // each atom is at two of the bonds
		for _, i := range bonds {
			twice += electrons[g.Bonds[i].A] + electrons[g.Bonds[i].B]
		}
		if twice/2%4 != 2 {
			return
		}
		for _, i := range bonds {
			bond := &g.Bonds[i]
			bond.Type, g.Atoms[bond.A].Aromatic, g.Atoms[bond.B].Aromatic = Aromatic, true, true
		}
	}
	ringsAt := make([][][]int, len(g.Bonds))
	for _, ring := range g.smallRings(func(atom int) bool { return electrons[atom] != unfit }) {
		judge(ring)
		for _, bond := range ring {
			for _, other := range ringsAt[bond] {
				outline := slices.DeleteFunc(slices.Concat(ring, other), func(i int) bool {
					return slices.Contains(ring, i) && slices.Contains(other, i)
				})
				if len(outline) == len(ring)+len(other)-2 {
					judge(outline)
				}
			}
			ringsAt[bond] = append(ringsAt[bond], ring)
		}
	}
}

// unfit is the electrons of an atom that cannot make a ring aromatic.
const unfit = -1

// electrons counts what an atom gives to a ring. One that fits has three
// neighbours at most, which keeps the search for rings linear.
func (g *graph) electrons(i int) int {
	isHetero := func(atom Atom) bool {
		return atom.Element == nitrogen || atom.Element == oxygen || atom.Element == sulfur
	}
	atom, double, excess := g.Atoms[i], link{}, 0
	for _, l := range g.links[i] {
		if excess += int(g.Bonds[l.bond].Type - Single); g.Bonds[l.bond].Type == Double {
			double = l
		}
	}
	switch {
	case atom.Aromatic, !atom.InRing, atom.Degree+atom.Hydrogens > 3, excess > 1, atom.Element != carbon && !isHetero(atom):
		return unfit
	case excess == 0 && isHetero(atom) && atom.Charge <= 0:
		return 2
	case excess == 1 && g.cyclic[double.bond]:
		return 1
	case excess == 0, isHetero(atom):
		return unfit
	case isHetero(g.Atoms[double.atom]):
		return 0
	default:
		return 1
	}
}

// smallRings returns the bonds of each cycle of five to seven atoms that all fit.
func (g *graph) smallRings(fits func(atom int) bool) (rings [][]int) {
	const smallest, largest = 5, 7
	// A ring is walked from its first atom, and kept in one of its two directions.
	var walk func(atoms, bonds []int)
	walk = func(atoms, bonds []int) {
		last := atoms[len(atoms)-1]
		for _, next := range g.links[last] {
			switch {
			case next.atom == atoms[0] && len(atoms) >= smallest && atoms[1] < last:
				rings = append(rings, append(slices.Clone(bonds), next.bond))
			case next.atom > atoms[0] && len(atoms) < largest && fits(next.atom) && !slices.Contains(atoms, next.atom):
				walk(append(atoms, next.atom), append(bonds, next.bond))
			}
		}
	}
	for atom := range g.Atoms {
		if fits(atom) {
			walk([]int{atom}, nil)
		}
	}
	return rings
}
