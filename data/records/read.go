package records

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"causalmed/data"
	"causalmed/data/safetext"
	"causalmed/data/table"
)

// Format is the newest version of the cohort folder that this program reads, and the one that it writes.
const Format = 1

const manifestFile = "cohort.json"

// manifest is cohort.json: what the tables cannot say.
type manifest struct {
	Format int `json:"format"`
	data.About
	// Covered lists the drugs that the DDI table knows and has no pair for.
	Covered []string `json:"ddi_covered_without_pairs,omitempty"`
}

// ErrNoCohort is wrapped by Read's error for a folder without an events table.
var ErrNoCohort = errors.New("not a cohort")

// Read is Load.
func Read(path string) (*data.Cohort, []string, error) {
	cohort, err := Load(path)
	if err != nil {
		return nil, nil, err
	}
	return cohort, cohort.About.Notices, nil
}

// Load reads a cohort folder, not yet split.
// The path may also be an events file under any name, with the other tables beside it.
func Load(path string) (cohort *data.Cohort, err error) {
	dir, events, err := locate(path)
	if err != nil {
		return nil, err
	}
	b := NewBuilder()
	if err := b.readManifest(dir); err != nil {
		return nil, err
	}
	if err := b.readEvents(events); err != nil {
		return nil, err
	}
	for _, side := range []struct {
		name string
		read func(path string) error
	}{{"names", b.readNames}, {"ddi", b.readInteractions}, {"truth", b.readTruth}} {
		path, err := table.Find(dir, side.name)
		if err == nil {
			err = side.read(path)
		} else if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
	}
	if cohort, err = b.Build(); err != nil {
		return nil, fmt.Errorf("%s: %w", events, err)
	}
	return cohort, nil
}

// Owns reports whether a path is one of the files of a cohort folder.
func Owns(path string) bool {
	name, isTable := table.Name(path)
	isOurs := isTable && slices.Contains([]string{"events", "names", "ddi", "truth"}, name) || filepath.Base(path) == manifestFile
	return isOurs && table.Exists(filepath.Dir(path), "events")
}

func locate(path string) (dir, events string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("%s does not exist: name a folder that holds an events.csv", path)
	case err != nil:
		return "", "", err
	case !info.IsDir():
		return filepath.Dir(path), path, nil
	}
	events, err = table.Find(path, "events")
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: %w, with the columns patient, visit, time, kind and code", ErrNoCohort, err)
	}
	return path, events, err
}

func (b *Builder) readManifest(dir string) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	b.About.Title = filepath.Base(abs)
	path := filepath.Join(dir, manifestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	m := manifest{About: b.About}
	err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &m)
	if m.Format > Format {
		return fmt.Errorf("%s: the cohort has format %d, and this program reads up to %d: use a newer causalmed", path, m.Format, Format)
	} else if err != nil {
		return fmt.Errorf("%s is damaged (%w): mend it, or remove it to read the tables alone", path, err)
	}
	b.About = m.About
	for _, drug := range m.Covered {
		b.Cover(drug)
	}
	return nil
}

// scan reads one of the cohort's tables, and takes off the guard that Write puts before a formula.
func scan(path string, columns []table.Column, each func(row []string) error) error {
	return table.Scan(path, columns, func(row []string) error {
		for i, cell := range row {
			row[i] = safetext.FromCell(cell)
		}
		return each(row)
	})
}

func (b *Builder) readEvents(path string) error {
	columns := append(table.Required("patient", "visit", "time", "kind", "code"), table.Optional("stratum"))
	return scan(path, columns, func(row []string) error {
		kind, err := data.ParseKind(row[3])
		if err != nil {
			return err
		}
		event := Event{Patient: row[0], Visit: row[1], Time: row[2], Kind: kind, Code: row[4], Stratum: row[5]}
		for _, cell := range [...]string{event.Patient, event.Visit, event.Code} {
			if IsMissing(cell) {
				return fmt.Errorf("%q stands for a missing id or code: fill it in, or remove the row", cell)
			}
		}
		return b.Add(event)
	})
}

func (b *Builder) readNames(path string) error {
	return scan(path, table.Required("kind", "code", "name"), func(row []string) error {
		kind, err := data.ParseKind(row[0])
		if err != nil {
			return err
		}
		b.Name(kind, row[1], row[2])
		return nil
	})
}

func (b *Builder) readInteractions(path string) error {
	if err := ScanInteractions(path, b.Interact); err != nil {
		return err
	}
	if len(b.interactions) == 0 {
		b.notice(`%s lists no pairs, so DDI figures read "no table"`, filepath.Base(path))
	}
	return nil
}

// ScanInteractions reads a table in the form of ddi.csv.
func ScanInteractions(path string, each func(drugA, drugB, description string)) error {
	return scan(path, append(table.Required("drug_a", "drug_b"), table.Optional("description")), func(row []string) error {
		if row[0] == "" || row[1] == "" {
			return errors.New("a drug is blank: a pair needs two")
		}
		each(row[0], row[1], row[2])
		return nil
	})
}

func (b *Builder) readTruth(path string) error {
	b.About.Synthetic = true
	columns := append(table.Required("source", "target", "strength"), table.Optional("source_kind"), table.Optional("target_kind"))
	return scan(path, columns, func(row []string) error {
		source, sourceErr := b.term(row[3], row[0])
		target, targetErr := b.term(row[4], row[1])
		if err := cmp.Or(sourceErr, targetErr); err != nil {
			return err
		}
		strength, isNumber := parseNumber(row[2])
		if !isNumber {
			return fmt.Errorf("the strength %q is not a number: write it like 0.5", row[2])
		}
		b.Cause(source, target, strength)
		return nil
	})
}

// term reads a code of truth.csv. Without a kind, it takes the kind that the events give it.
func (b *Builder) term(kindText, code string) (Term, error) {
	if kindText != "" {
		kind, err := data.ParseKind(kindText)
		return Term{kind, code}, err
	}
	term, matches := Term{Code: code}, 0
	for _, kind := range data.Kinds {
		if _, found := b.codeAt[kind][code]; found {
			term.Kind = kind
			matches++
		}
	}
	if matches > 1 {
		return Term{}, fmt.Errorf("%q is a code of more than one kind: add the columns source_kind and target_kind", code)
	}
	return term, nil
}
