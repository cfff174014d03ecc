package study

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"causalmed/core/folder"
	"causalmed/core/pipeline"
	"causalmed/core/settings"
	"causalmed/core/study/findings"
	"causalmed/data"
)

// MaxSeeds bounds the runs of one configuration.
const MaxSeeds = 1000

// Plan is some studies of one cohort, in one folder.
type Plan struct {
	dir string
	// base has the default model and seed, which are no part of a folder's identity.
	base  settings.Settings
	mined *pipeline.Plan
	names []string
	seeds findings.Seeds
}

// NewPlan plans the named studies, with 1 to MaxSeeds seeds counted from that of
// the settings. It writes nothing, and refuses a folder that holds anything else.
func NewPlan(dir string, cohort *data.Cohort, s settings.Settings, names []string, seeds int) (*Plan, error) {
	p := &Plan{dir: dir, base: s, names: names, seeds: findings.Seeds{First: s.Seed, Count: seeds}}
	p.base.Model, p.base.Seed = referenceModel, settings.Default().Seed
	var err error
	if p.mined, err = pipeline.NewPlan(cohort, p.base); err != nil {
		return nil, err
	}
	_, err = p.existingIndex()
	return p, err
}

func (p *Plan) requests() requests {
	asked := requests{}
	for _, name := range p.names {
		asked[name] = p.seeds
	}
	return asked
}

func (p *Plan) jobs() []job { return p.requests().jobs(p.base.Training) }

// Create makes the folder, or adds the plan's studies to it.
func (p *Plan) Create(ctx context.Context) error {
	if err := os.MkdirAll(p.dir, folderMode); err != nil {
		return err
	}
	held, err := lock(ctx, filepath.Join(p.dir, indexLock), func() {})
	if err != nil {
		return err
	}
	defer held.Close()
	// Another process may have got here first.
	x, err := p.existingIndex()
	if err != nil {
		return err
	}
	if len(x.Studies) == 0 {
		if err := os.Chmod(p.dir, folderMode); err != nil {
			return err
		}
	}
	if err := p.mined.Create(filepath.Join(p.dir, minedFolder)); err != nil {
		return err
	}
	maps.Copy(x.Studies, p.requests())
	return writeJSON(filepath.Join(p.dir, indexFile), x)
}

// existingIndex returns the folder's index if it is of the planned records and settings, and a new one if the folder is vacant.
func (p *Plan) existingIndex() (index, error) {
	x, err := readIndex(p.dir)
	if errors.Is(err, errNotAStudy) {
		return index{format, p.mined.ID(), requests{}}, checkVacant(p.dir)
	}
	if err != nil || x.ID == p.mined.ID() {
		return x, err
	}
	manifest, err := folder.ReadManifest(filepath.Join(p.dir, minedFolder))
	if err != nil {
		return x, err
	}
	differences := manifest.Settings.Differences(p.base)
	if len(differences) == 0 {
		differences = []string{"it was made from other records"}
	}
	return x, fmt.Errorf("%s holds a different study (%s), which will not be overwritten: choose another folder", p.dir, strings.Join(differences, "; "))
}

// checkVacant accepts a folder that is absent, has only Slurm's logs, or is just becoming a study.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == indexLock }) {
		return nil
	}
	for _, entry := range entries {
		if entry.Name() != slurmFolder {
			return fmt.Errorf("%s holds no study and is not empty (it has %s): choose another folder", dir, entry.Name())
		}
	}
	return nil
}
