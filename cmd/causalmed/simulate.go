package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"causalmed/causal/planted"
	"causalmed/data"
	"causalmed/data/disk"
	"causalmed/data/records"
	"causalmed/data/teaching"
)

const (
	teachingWorld = "teaching"
	plantedWorld  = "planted"
)

func newSimulateCommand() *cobra.Command {
	command := &cobra.Command{Use: "simulate --out DIR", Short: "Write a synthetic cohort, its true graph and the tables of its world", Args: cobra.NoArgs}
	out, world := requiredFolderFlag(command, "out", "the new cohort's folder"), teachingWorld
	command.Flags().Var(&pathValue{&world, "WORLD"}, "world", "teaching, planted for a benchmark of the paper's size, or a folder of edited tables")
	patients := command.Flags().Int("patients", teaching.DefaultPatients, fmt.Sprintf("number of patients; %d in the planted world", planted.MIMICIII().Patients))
	seed := command.Flags().Uint64("seed", teaching.DefaultSeed, "seed of the generator")
	hidden := command.Flags().StringArray("hide", nil, "leave this `CODE` or name out of the records, while it still causes others; may be repeated")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if world == plantedWorld && !command.Flags().Changed("patients") {
			*patients = planted.MIMICIII().Patients
		}
		if err := teaching.CheckSize(*patients); err != nil {
			return wrongCall{err}
		}
		if err := disk.CheckVacant(*out); err != nil {
			return err
		}
		cohort, tables, err := drawWorld(command.Context(), world, *patients, *seed)
		if err != nil {
			return err
		}
		if cohort, err = teaching.Hide(cohort, *hidden); err != nil {
			return wrongCall{err}
		}
		if err := records.SaveWith(command.Context(), *out, cohort, tables); err != nil {
			return err
		}
		say(os.Stderr, fmt.Sprintf("wrote %d synthetic patients with %d visits to %s", len(cohort.Patients), cohort.Visits(), *out))
		return nil
	}
	return command
}

// drawWorld returns a cohort and the tables that it was drawn from. The planted world has none: its seed makes its graph.
func drawWorld(ctx context.Context, name string, patients int, seed uint64) (*data.Cohort, map[string][]byte, error) {
	load := func() (*teaching.World, error) { return teaching.LoadWorld(name) }
	switch name {
	case plantedWorld:
		shape := planted.MIMICIII()
		shape.Patients, shape.Seed = patients, seed
		cohort, err := planted.Generate(shape)
		return cohort, nil, err
	case teachingWorld:
		load = teaching.BuiltIn
	}
	world, err := load()
	if err != nil {
		return nil, nil, err
	}
	cohort, err := world.Draw(ctx, patients, seed)
	return cohort, world.Files, err
}
