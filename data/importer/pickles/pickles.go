// Package pickles imports the files that SafeDrug, MoleRec and CausalMed exchange.
package pickles

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"

	"causalmed/data"
	"causalmed/data/importer/intake"
	"causalmed/data/pickle"
)

// Import keeps the order of the records, and so their split. They have no ids or
// times, so records[12][0] becomes visit "12-0" of patient "12", at time 0.
func Import(in *intake.Intake) error {
	vocab, err := pickle.ReadVocabularies(in.Path(pickle.VocabularyFile))
	if err != nil {
		return err
	}
	path := in.Path(pickle.RecordsFile)
	records, err := pickle.ReadRecords(path, vocab)
	if err != nil {
		return err
	}
	patients := make([]string, len(records))
	for p, visits := range records {
		patients[p] = strconv.Itoa(p)
		for v, visit := range visits {
			if err := record(in, p, v, visit, vocab); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	in.Step("Read the records")
	in.Keep(func(v *intake.Visit) bool {
		return v.Has(data.Diagnosis) || v.Has(data.Procedure) || v.Has(data.Medication)
	})
	in.Step("Drop visits with no code at all")
	in.Split(patients)
	files, err := in.Drugs.ReadStructures(filepath.Dir(path), vocab[data.Medication])
	if err != nil {
		return err
	}
	for _, file := range files {
		in.Path(file)
	}
	return readMatrix(in, vocab[data.Medication])
}

func record(in *intake.Intake, p, v int, visit pickle.Visit, vocab pickle.Vocabularies) error {
	id := fmt.Sprintf("%d-%d", p, v)
	if _, err := in.Admit(strconv.Itoa(p), id, strconv.Itoa(v)); err != nil {
		return err
	}
	for _, kind := range data.Kinds {
		for _, index := range visit[kind] {
			if err := in.Record("", id, kind, intake.Label{Code: vocab[kind][index]}); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMatrix puts the source's own DDI matrix in the place of that of the drug tables.
func readMatrix(in *intake.Intake, classes []string) error {
	pairs, err := pickle.ReadInteractions(in.Path(pickle.MatrixFile), classes)
	if errors.Is(err, fs.ErrNotExist) {
		in.Note("there is no %s beside the records, so any DDI pairs come from the drug tables", pickle.MatrixFile)
		return nil
	} else if err != nil {
		return err
	}
	in.Drugs.UseMatrix(classes, pairs)
	return nil
}
