package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"causalmed/data/importer/mimic"
	"causalmed/data/safetext"
	"causalmed/data/table"
)

// Found is a source that a folder was seen to hold.
type Found struct{ Source, Title, Dir string }

// Detect reports which source a folder holds, or the folder of a file.
func Detect(path string) (Found, bool) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	for _, s := range sources {
		if _, held := s.find(path); held {
			return Found{s.name, s.title, path}, true
		}
	}
	return Found{}, false
}

// Command is the shell command that imports the source.
func (f Found) Command() string {
	dir := f.Dir
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	return fmt.Sprintf("causalmed import %s %s --out %[1]s-cohort", f.Source, safetext.ShellWord(dir))
}

// find looks in a folder, and in those where releases keep their tables.
func (s source) find(dir string) (string, bool) {
	for _, sub := range []string{"", "hosp", "output", "fhir"} {
		if inner := filepath.Join(dir, sub); s.holds(inner) {
			return inner, true
		}
	}
	return "", false
}

func (s source) locate(dir string) (string, error) {
	if inner, held := s.find(dir); held {
		return inner, nil
	}
	if _, err := os.ReadDir(dir); err != nil && !errors.Is(err, syscall.ENOTDIR) {
		return "", fmt.Errorf("%w: name the folder that holds the %s records", err, s.title)
	}
	if other, held := Detect(dir); held && other.Source != s.name {
		return "", fmt.Errorf("%s holds %s records, not %s ones: import it as %s", dir, other.Title, s.title, other.Source)
	}
	return "", fmt.Errorf("%s has no %s: name the folder that holds the %s records", dir, s.sign, s.title)
}

func holdsTables(names ...string) func(dir string) bool {
	return func(dir string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !table.Exists(dir, name) })
	}
}

func holdsFile(name string) func(dir string) bool {
	return func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
}

// holdsMIMIC tells the releases apart by a column. A table that cannot be read
// passes for either, so that the import can say what is wrong with it.
func holdsMIMIC(release, other mimic.Release) func(dir string) bool {
	return func(dir string) bool {
		const name = "diagnoses_icd"
		return table.Exists(dir, name) && (hasColumn(dir, name, release.CodeColumn()) || !hasColumn(dir, name, other.CodeColumn()))
	}
}

func hasColumn(dir, name, column string) bool {
	path, err := table.Find(dir, name)
	if err != nil {
		return false
	}
	_, err = table.Header(path, table.Required(column))
	return err == nil
}
