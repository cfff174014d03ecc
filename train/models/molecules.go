package models

import (
	"fmt"

	"causalmed/data"
	"causalmed/data/smiles"
	"causalmed/train"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// The limits on what SafeDrug and MoleRec read, ten times the published tables.
const (
	maxFragments = 5000
	maxAtoms     = 70_000
)

// WithoutMolecules counts the known drugs for which a model that ReadsMolecules
// learns a vector in place of a molecule, and those for which it learns a fragment.
func WithoutMolecules(task *train.Task) (noMolecule, noSubstructure int) {
	return newInventory(task, task.Molecules).lacking, newInventory(task, task.Substructures).lacking
}

// inventory numbers the distinct SMILES of the known drugs.
type inventory struct {
	distinct []string
	of       [][]int32 // by drug
	lacking  int       // drugs that have none
}

func newInventory(task *train.Task, table [][]string) inventory {
	v, numbers := inventory{of: make([][]int32, task.Sizes[data.Medication])}, map[string]int32{}
	for drug := range v.of {
		if drug >= len(table) || len(table[drug]) == 0 {
			v.lacking++
			continue
		}
		for _, text := range table[drug] {
			if _, known := numbers[text]; !known {
				numbers[text], v.distinct = int32(len(v.distinct)), append(v.distinct, text)
			}
			v.of[drug] = append(v.of[drug], numbers[text])
		}
	}
	return v
}

func checkMolecules(task *train.Task) error {
	if count := len(newInventory(task, task.Substructures).distinct); count > maxFragments {
		return fmt.Errorf("the drugs have %d distinct substructures, past the limit of %d", count, maxFragments)
	}
	atoms := 0
	for _, text := range newInventory(task, task.Molecules).distinct {
		molecule, err := smiles.Parse(text)
		if err != nil {
			return err
		}
		if atoms += len(molecule.Atoms); atoms > maxAtoms {
			return fmt.Errorf("the drugs' molecules have more than the limit of %d atoms: list fewer for each drug", maxAtoms)
		}
	}
	return nil
}

// fragmentsOf lists each drug's fragments, and counts them all. A drug that has
// none gets one of its own, as without any its logit would always be the same.
func fragmentsOf(task *train.Task) (of [][]int32, count int) {
	v := newInventory(task, task.Substructures)
	count = len(v.distinct)
	for drug := range v.of {
		if v.of[drug] == nil {
			v.of[drug], count = []int32{int32(count)}, count+1
		}
	}
	return v.of, count
}

// chemistry is the molecules of the known drugs.
type chemistry[F kernel.Float] struct {
	molecules []smiles.Molecule
	// These have a row for each drug. The first averages its molecules, and the
	// second picks its row among the learned vectors of the drugs that have none.
	classes, learned kernel.Pattern[F]
	lacking          int
}

func newChemistry[F kernel.Float](task *train.Task) *chemistry[F] {
	v, c := newInventory(task, task.Molecules), new(chemistry[F])
	for _, text := range v.distinct {
		molecule, err := smiles.Parse(text)
		if err != nil {
			panic(err) // New has checked them
		}
		c.molecules = append(c.molecules, molecule)
	}
	for _, molecules := range v.of {
		for _, molecule := range molecules {
			c.classes.Add(molecule)
		}
		if molecules == nil {
			c.learned.Add(int32(c.lacking))
			c.lacking++
		}
		c.classes.EndRow(1 / F(max(len(molecules), 1)))
		c.learned.EndRow(1)
	}
	return c
}

// atomFeatures counts the values of an atom's element, degree with hydrogens,
// charge, hydrogens, aromaticity and being in a ring. A value out of range takes the last.
var atomFeatures = [...]int{smiles.Elements, 12, 12, 10, 2, 2}

const (
	atomValues = smiles.Elements + 12 + 12 + 10 + 2 + 2 // of all those features
	bondTypes  = int(smiles.Aromatic)
)

// ginGraph joins molecules into one graph. means has a row for each, which averages its atoms.
func ginGraph[F kernel.Float](molecules []smiles.Molecule) (graph *nn.GINGraph[F], means *kernel.Pattern[F]) {
	graph, means = new(nn.GINGraph[F]), new(kernel.Pattern[F])
	var bonds []nn.Bond
	bit := map[bool]int{true: 1}
	for _, molecule := range molecules {
		first := int32(graph.Atoms.Rows())
		for _, a := range molecule.Atoms {
			offset := 0
			for i, value := range [...]int{int(a.Element) - 1, a.Degree + a.Hydrogens, a.Charge + 5, a.Hydrogens, bit[a.Aromatic], bit[a.InRing]} {
				if value < 0 || value >= atomFeatures[i] {
					value = atomFeatures[i] - 1
				}
				graph.Atoms.Add(int32(offset + value))
				offset += atomFeatures[i]
			}
			graph.Atoms.EndRow(1)
		}
		for _, bond := range molecule.Bonds {
			bonds = append(bonds, nn.Bond{A: first + int32(bond.A), B: first + int32(bond.B), Kind: int32(bond.Type - smiles.Single)})
		}
		means.AddRange(first, int32(graph.Atoms.Rows()))
		means.EndRow(1 / F(len(molecule.Atoms)))
	}
	for kind := range bondTypes {
		graph.Bonds.Pick(int32(kind))
	}
	graph.Connect(bonds)
	return graph, means
}
