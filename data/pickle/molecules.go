package pickle

import (
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/types"
)

// MoleculeFiles are the names under which MoleRec, CausalMed and SafeDrug keep the molecules of each class.
var MoleculeFiles = []string{"idx2SMILES.pkl", "idx2drug.pkl", "atc3toSMILES.pkl"}

// MoleRec's list of fragments, and its matrix of which class has which.
const (
	FragmentsFile = "substructure_smiles.pkl"
	MaskFile      = "ddi_mask_H.pkl"
)

// ReadMolecules reads a dict from each drug class to a set of SMILES.
func ReadMolecules(path string) (map[string][]string, error) {
	return load(path, func(root any, size int) (map[string][]string, error) {
		classes, ok := root.(*types.Dict)
		if !ok {
			return nil, errors.New("expected a dict from drug classes to sets of SMILES")
		}
		molecules := map[string][]string{}
		for _, entry := range *classes {
			class, isClass := entry.Key.(string)
			smiles, isSet := texts(entry.Value)
			if size -= len(smiles); size < 0 {
				return nil, errors.New("the classes repeat the same sets until they have more values than the file has bytes, which is the limit")
			}
			if isClass && isSet { // The field's files also hold two markers, with empty dicts.
				molecules[class] = smiles
			}
		}
		return molecules, nil
	})
}

// ReadSubstructures reads the fragments, and the mask whose rows are the classes and whose columns are the fragments.
func ReadSubstructures(fragmentsPath, maskPath string, classes []string) (map[string][]string, error) {
	fragments, err := load(fragmentsPath, func(root any, _ int) ([]string, error) {
		if smiles, ok := texts(root); ok {
			return smiles, nil
		}
		return nil, errors.New("expected a list of SMILES")
	})
	if err != nil {
		return nil, err
	}
	return load(maskPath, func(root any, _ int) (map[string][]string, error) {
		mask, ok := asArray(root)
		if !ok || !mask.is(len(classes), len(fragments)) {
			return nil, fmt.Errorf("expected a NumPy matrix of %d by %d, for the drugs of %s and the fragments of %s: use files that were made together",
				len(classes), len(fragments), VocabularyFile, FragmentsFile)
		}
		substructures := map[string][]string{}
		for row, class := range classes {
			for column, fragment := range fragments {
				if mask.marks(row, column) {
					substructures[class] = append(substructures[class], fragment)
				}
			}
		}
		return substructures, nil
	})
}

// texts reads a list, a tuple or a set of strings. Before protocol 4, a set is a call with a list.
func texts(value any) (all []string, ok bool) {
	if call, isCall := value.(*object); isCall && len(call.args) == 1 {
		value = call.args[0]
	}
	items, ok := sequence(value)
	if set, isSet := value.(*types.Set); isSet {
		for item := range *set {
			items = append(items, item)
		}
		ok = true
	}
	for _, item := range items {
		text, isText := item.(string)
		all, ok = append(all, text), ok && isText
	}
	return all, ok
}
