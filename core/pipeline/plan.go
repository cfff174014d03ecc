package pipeline

import (
	"causalmed/core/folder"
	"causalmed/core/settings"
	"causalmed/core/store"
	"causalmed/data"
)

// Plan is a run that has no folder yet: a split cohort and settings.
type Plan struct {
	manifest folder.Manifest
	cohort   []byte
}

// NewPlan checks the settings and splits the cohort.
func NewPlan(cohort *data.Cohort, s settings.Settings) (*Plan, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	split, err := cohort.Partition(s.Split.ShuffleSeed)
	if err != nil {
		return nil, err
	}
	stored, err := store.EncodeCohort(split)
	if err != nil {
		return nil, err
	}
	info := folder.CohortInfo{About: cohort.About, Fingerprint: folder.Digest(stored), Patients: len(split.Patients), Visits: split.Visits(), HasDDI: split.DDI != nil}
	return &Plan{folder.NewManifest(info, s), stored}, nil
}

// ID is the same for the same records and settings, and different otherwise.
func (p *Plan) ID() string { return p.manifest.ID() }

// DefaultDir is where the run goes if it is given no folder.
func (p *Plan) DefaultDir() string { return p.manifest.DefaultDir() }

// Create makes dir the planned run. If it is that run already, Create keeps it;
// it never overwrites anything else.
func (p *Plan) Create(dir string) error { return folder.Create(dir, p.manifest, p.cohort) }
