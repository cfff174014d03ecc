package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"causalmed/core/settings"
	"causalmed/core/version"
	"causalmed/data/disk"
)

// Create makes dir a new run of a stored cohort. If it is that run already, Create
// keeps it; it never overwrites anything else.
func Create(dir string, manifest Manifest, cohort []byte) error {
	if err := create(dir, &manifest, func() error { return manifest.add(dir, CohortFile, cohort) }); err != nil {
		return err
	}
	// The cohort is the one file that training cannot rebuild.
	existing, err := ReadManifest(dir)
	if err != nil {
		return err
	}
	if _, err := existing.read(dir, CohortFile); IsDamage(err) {
		return existing.add(dir, CohortFile, cohort)
	}
	return nil
}

// ID is the same for the same records and settings, and different otherwise.
func (m *Manifest) ID() string {
	text, _ := json.Marshal(m.Settings) // checked settings hold no NaN
	return Digest(append(text, m.Cohort.Fingerprint...))[:10]
}

// NewManifest describes a run that has no files yet.
func NewManifest(cohort CohortInfo, s settings.Settings) Manifest {
	return Manifest{
		Format: Format, Program: version.String(), Created: time.Now().UTC().Truncate(time.Second),
		Settings: s, Cohort: cohort, Files: map[string]string{},
	}
}

// Derive creates in dir a run that trains differently on the cohort, graphs and
// effects of the run in base, which must have been mined. Like Create, it keeps a run that is there already.
func Derive(dir, base string, training settings.Training) error {
	mined, err := ReadManifest(base)
	if err != nil {
		return err
	}
	manifest := NewManifest(mined.Cohort, mined.Settings)
	manifest.Settings.Training = training
	if err := manifest.Settings.Check(); err != nil {
		return err
	}
	return create(dir, &manifest, func() error {
		for _, name := range []string{CohortFile, GraphsFile, EffectsFile} {
			content, err := mined.read(base, name)
			if err != nil {
				return err
			}
			manifest.Files[name] = mined.Files[name]
			// A link saves space where the file system has them.
			if os.Link(filepath.Join(base, name), filepath.Join(dir, name)) == nil {
				continue
			}
			if err := manifest.add(dir, name, content); err != nil {
				return err
			}
		}
		return nil
	})
}

// create lets fill write the first files of a new run and commits its manifest.
func create(dir string, manifest *Manifest, fill func() error) error {
	if exists, err := holds(dir, manifest); exists || err != nil {
		return err
	}
	if err := os.MkdirAll(dir, disk.FolderMode); err != nil {
		return disk.Explain(err)
	}
	held, err := lock(dir)
	if err != nil {
		return err
	}
	defer held.Close()
	// Another process may have got here first.
	if exists, err := holds(dir, manifest); exists || err != nil {
		return err
	}
	if err := os.Chmod(dir, disk.FolderMode); err != nil {
		return disk.Explain(err)
	}
	if err := fill(); err != nil {
		return err
	}
	return manifest.commit(dir)
}

// holds reports whether dir is the wanted run. It is an error if dir is anything else but vacant.
func holds(dir string, wanted *Manifest) (bool, error) {
	existing, err := ReadManifest(dir)
	if errors.Is(err, ErrNotARun) {
		return false, checkVacant(dir)
	}
	if err != nil {
		return false, err
	}
	differences := existing.Settings.Differences(wanted.Settings)
	if len(differences) == 0 && existing.Cohort.Fingerprint != wanted.Cohort.Fingerprint {
		differences = []string{"it was made from other records"}
	}
	if len(differences) > 0 {
		return false, fmt.Errorf("%s holds a different run (%s), which will not be overwritten: choose another folder", dir, strings.Join(differences, "; "))
	}
	return true, nil
}

// checkVacant accepts a folder that is absent, empty, or left by a create that was cut short.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	started := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == lockFile })
	early := []string{lockFile, CohortFile, GraphsFile, EffectsFile, disk.Drafts}
	for _, entry := range entries {
		if !started || !slices.Contains(early, entry.Name()) {
			return fmt.Errorf("%s is not a run and is not empty (it has %s), so it will not be overwritten: choose another folder", dir, entry.Name())
		}
	}
	return nil
}
