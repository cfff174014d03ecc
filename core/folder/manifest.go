package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"causalmed/core/settings"
	"causalmed/core/version"
	"causalmed/data"
	"causalmed/data/disk"
)

// Format is the newest version of the run folder that this program reads, and the one it writes.
const Format = 1

// Manifest says what a run is and which of its files are whole.
type Manifest struct {
	Format   int               `json:"format"`
	Program  string            `json:"program"`
	Created  time.Time         `json:"created"`
	Settings settings.Settings `json:"settings"`
	Cohort   CohortInfo        `json:"cohort"`
	// Files holds each file's SHA-256 by its name.
	Files map[string]string `json:"files"`
	// Best and Last are the epochs that have a checkpoint. A finished run keeps only Best.
	Best *Epoch `json:"best,omitempty"`
	Last *Epoch `json:"last,omitempty"`
	// Test is set once training has ended.
	Test *Evaluation `json:"test,omitempty"`
}

// CohortInfo describes a run's cohort without loading it.
type CohortInfo struct {
	data.About
	// Fingerprint is the SHA-256 of the stored cohort.
	Fingerprint string `json:"fingerprint"`
	Patients    int    `json:"patients"`
	Visits      int    `json:"visits"`
	HasDDI      bool   `json:"has_ddi"`
}

// ErrNotARun reports a folder that has no manifest.
var ErrNotARun = errors.New("is not a run")

// ReadManifest reads the manifest of the run in dir.
func ReadManifest(dir string) (Manifest, error) {
	path := filepath.Join(dir, manifestFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, fmt.Errorf("%s %w: it has no %s. `causalmed explore` lists your runs, and `causalmed train` makes one", dir, ErrNotARun, manifestFile)
	}
	if err != nil {
		return Manifest{}, err
	}
	// A field of a newer format may not fit ours, so the version is judged first.
	var manifest Manifest
	err = json.Unmarshal(content, &manifest)
	if manifest.Format > Format {
		return Manifest{}, fmt.Errorf("%s has run format %d, which is newer than the format %d of causalmed %s: upgrade causalmed to open it",
			dir, manifest.Format, Format, version.String())
	}
	if err == nil && (manifest.Format < 1 || manifest.Files == nil) {
		err = errors.New("it names no format or no files")
	}
	if err == nil {
		err = manifest.Settings.Check()
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("%s is damaged (%w): restore it from a copy, or train into a new folder", path, err)
	}
	return manifest, nil
}

// commit replaces the manifest in one step.
func (m *Manifest) commit(dir string) error {
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(dir, manifestFile), disk.Bytes(append(content, '\n')))
}

// Has reports whether a file is part of the run.
func (m *Manifest) Has(name string) bool { return m.Files[name] != "" }

// IsFinished reports whether the run has ended and all its files are whole.
func IsFinished(dir string) (bool, error) {
	manifest, err := ReadManifest(dir)
	if err != nil || manifest.Test == nil {
		return false, err
	}
	damage, err := manifest.forgetDamaged(dir)
	return len(damage) == 0, err
}
