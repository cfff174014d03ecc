package pipeline

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"causalmed/core/folder"
	"causalmed/core/settings"
	"causalmed/core/store"
	"causalmed/data"
)

// Plan is a run that has no folder yet: a cohort and settings.
type Plan struct {
	records  *data.Cohort
	config   settings.Config
	manifest folder.Manifest
	stored   []byte
}

// NewPlan checks the settings and splits the cohort.
func NewPlan(records *data.Cohort, config settings.Config) (*Plan, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	split, err := records.Partition(config.Split.ShuffleSeed)
	if err != nil {
		return nil, err
	}
	stored, err := store.EncodeCohort(split)
	if err != nil {
		return nil, err
	}
	info := folder.CohortInfo{
		About: split.About, Fingerprint: fmt.Sprintf("%x", sha256.Sum256(stored)),
		Patients: len(split.Patients), Visits: split.Visits(), HasDDI: split.DDI != nil,
	}
	return &Plan{records, config, folder.NewManifest(info, config.Settings), stored}, nil
}

// DefaultDir is where the run goes if it is given no folder.
func (p *Plan) DefaultDir() string { return p.manifest.DefaultDir() }

// Create makes dir the planned run. If it is that run already, Create keeps it;
// it never overwrites anything else.
func (p *Plan) Create(dir string) error {
	existing, err := folder.Create(dir, p.manifest, p.stored)
	if err != nil {
		return err
	}
	stored, err := p.recognise(dir, existing)
	if err != nil {
		return err
	}
	return existing.RestoreCohort(dir, stored)
}

// SettingsIn returns the settings that the run in dir will have after Create, and writes nothing.
func (p *Plan) SettingsIn(dir string) (settings.Settings, error) {
	existing, err := folder.Find(dir)
	if existing == nil || err != nil {
		return p.config.Settings, err
	}
	_, err = p.recognise(dir, existing)
	return existing.Settings, err
}

// recognise checks that this plan's command could have made an existing run, and
// returns the cohort as that run stores it. A setting may differ only where
// it was left to its default both times, and that default has changed.
func (p *Plan) recognise(dir string, existing *folder.Manifest) (stored []byte, err error) {
	conflicts := slices.DeleteFunc(existing.Settings.Differences(p.config.Settings), func(d settings.Difference) bool {
		return !slices.Contains(slices.Concat(existing.Changed, p.manifest.Changed, p.config.Chosen), d.Key)
	})
	if len(conflicts) == 0 && existing.Cohort.Fingerprint == p.manifest.Cohort.Fingerprint {
		return p.stored, nil
	}
	return nil, &folder.OccupiedError{Dir: dir, Holds: "run", Differences: conflicts}
}
