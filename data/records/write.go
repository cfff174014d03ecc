package records

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"causalmed/data"
	"causalmed/data/safetext"
)

const eventsFile = "events.csv"

// written is a cohort on its way to the disk.
type written struct{ *data.Cohort }

// Write saves a cohort as a folder that only its owner can read. The cohort
// appears whole or not at all, in a folder that is new or empty.
func Write(dir string, c *data.Cohort) error { return WriteContext(context.Background(), dir, c) }

// WriteContext is Write for a large cohort: if ctx ends first, it stops and leaves nothing.
func WriteContext(ctx context.Context, dir string, c *data.Cohort) error {
	dir = filepath.Clean(dir)
	if err := CheckVacant(dir); err != nil {
		return err
	}
	// An empty folder may be a mount or a shell's current one, so it is filled, not replaced.
	home, publish := dir, moveFiles
	if _, err := os.Stat(dir); err != nil {
		home, publish = filepath.Dir(dir), os.Rename
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(home, ".partial-cohort-")
	if err == nil {
		defer os.RemoveAll(draft)
		if err = (written{c}).writeFiles(ctx, draft); err == nil {
			err = publish(draft, dir)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write the cohort to %s: %w", dir, err)
	}
	return nil
}

// moveFiles moves the events last, since it is they that make a folder a cohort.
func moveFiles(draft, dir string) error {
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 1 {
		return cmp.Or(err, errors.New("something else has written to it meanwhile"))
	}
	_ = os.Chmod(dir, 0o700) // It may not be ours to change, and the files are private anyway.
	files, err := os.ReadDir(draft)
	for _, file := range files {
		if err == nil && file.Name() != eventsFile {
			err = os.Rename(filepath.Join(draft, file.Name()), filepath.Join(dir, file.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(draft, eventsFile), filepath.Join(dir, eventsFile))
}

// CheckVacant returns the error that Write would give for a place that is taken,
// so that a long job can fail before it starts.
func CheckVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot write a cohort there (%w): name a new folder", err)
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty (it holds %s), and nothing is overwritten: name a new folder", dir, entries[0].Name())
	}
	return nil
}

func (c written) writeFiles(ctx context.Context, dir string) error {
	err := cmp.Or(
		writeFile(dir, manifestFile, c.writeManifest),
		writeTable(ctx, dir, eventsFile, c.eventRows),
		writeTable(ctx, dir, "names.csv", c.nameRows))
	if err == nil && c.DDI != nil {
		err = writeTable(ctx, dir, "ddi.csv", c.interactionRows)
	}
	if err == nil && len(c.Truth) > 0 {
		err = writeTable(ctx, dir, "truth.csv", c.truthRows)
	}
	return err
}

func writeFile(dir, name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// writeTable writes the rows that are emitted. After a failure, emit does nothing and returns false.
func writeTable(ctx context.Context, dir, name string, rows func(emit func(...string) bool)) error {
	return writeFile(dir, name, func(w io.Writer) (err error) {
		out := csv.NewWriter(bufio.NewWriterSize(w, 1<<16))
		var row []string
		rows(func(cells ...string) bool {
			row = row[:0]
			for _, cell := range cells {
				row = append(row, safetext.Cell(cell))
			}
			if err == nil {
				err = cmp.Or(ctx.Err(), out.Write(row))
			}
			return err == nil
		})
		out.Flush()
		return cmp.Or(err, out.Error())
	})
}

func (c written) writeManifest(w io.Writer) error {
	m := manifest{Format: Format, About: c.About}
	for drug, code := range c.Vocab[data.Medication].Codes {
		if c.DDI != nil && c.DDI.Covered[drug] && len(c.DDI.Partners(int32(drug))) == 0 {
			m.Covered = append(m.Covered, code)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m)
}

func (c written) eventRows(emit func(...string) bool) {
	row := []string{"patient", "visit", "time", "kind", "code"}
	if slices.ContainsFunc(c.Patients, func(p data.Patient) bool {
		return slices.ContainsFunc(p.Visits, func(v data.Visit) bool { return v.Stratum != "" })
	}) {
		row = append(row, "stratum")
	}
	emit(row...)
	for _, patient := range c.Patients {
		for _, visit := range patient.Visits {
			for _, kind := range data.Kinds {
				for _, index := range visit.Codes[kind] {
					copy(row, []string{patient.ID, visit.ID, visit.Time, kind.String(), c.Vocab[kind].Codes[index], visit.Stratum})
					if !emit(row...) {
						return
					}
				}
			}
		}
	}
}

func (c written) nameRows(emit func(...string) bool) {
	emit("kind", "code", "name")
	for _, kind := range data.Kinds {
		for index, name := range c.Vocab[kind].Names {
			if name != "" {
				emit(kind.String(), c.Vocab[kind].Codes[index], name)
			}
		}
	}
}

func (c written) interactionRows(emit func(...string) bool) {
	emit("drug_a", "drug_b", "description")
	drugs := c.Vocab[data.Medication].Codes
	for _, pair := range c.DDI.Pairs {
		emit(drugs[pair.A], drugs[pair.B], pair.Description)
	}
}

func (c written) truthRows(emit func(...string) bool) {
	emit("source_kind", "source", "target_kind", "target", "strength")
	for _, edge := range c.Truth {
		emit(edge.Source.Kind.String(), c.Text(edge.Source), edge.Target.Kind.String(), c.Text(edge.Target),
			strconv.FormatFloat(edge.Strength, 'g', -1, 64))
	}
}
