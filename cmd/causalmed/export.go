package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"causalmed/core/export"
	"causalmed/core/folder"
	"causalmed/core/query"
)

func newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "export effects|graphs|predictions|curves --run DIR", Short: "Write a run's results as CSV",
		// Reached only when no known table is named.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(*cobra.Command, []string) error {
			return wrongCallf("say what to export: effects, graphs, predictions or curves")
		},
	}
	addExport(command, "effects", "The effect of each diagnosis and procedure on each drug",
		func(ctx context.Context, w io.Writer, dir string) error {
			r, err := query.Open(dir)
			if err != nil {
				return err
			}
			return export.Effects(ctx, w, r)
		})

	var graphSplit, predictionSplit *splitValue
	var budget *budgetValue
	graphSplit = splitFlag(addExport(command, "graphs", "The edges among each visit's diagnoses and procedures",
		func(ctx context.Context, w io.Writer, dir string) error {
			r, err := query.Open(dir)
			if err != nil {
				return err
			}
			return export.Graphs(ctx, w, r, graphSplit.splits)
		}))
	predictions := addExport(command, "predictions", "The score of each drug at each visit",
		func(ctx context.Context, w io.Writer, dir string) error {
			r, err := openModel(dir)
			if err != nil {
				return err
			}
			return export.Predictions(ctx, w, r, predictionSplit.splits, budget.rate)
		})
	predictionSplit, budget = splitFlag(predictions), budgetFlag(predictions)

	addExport(command, "curves", "A row for each finished epoch, also of a live run", exportCurves)
	return command
}

func addExport(parent *cobra.Command, name, short string, write func(ctx context.Context, w io.Writer, dir string) error) *cobra.Command {
	command := &cobra.Command{Use: name + " --run DIR", Short: short}
	dir, out := runFlag(command), outputFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return out.write("csv", func(w io.Writer) error { return write(command.Context(), w, *dir) })
	}
	parent.AddCommand(command)
	return command
}

func exportCurves(_ context.Context, w io.Writer, dir string) error {
	manifest, err := folder.ReadManifest(dir)
	if err != nil {
		return err
	}
	status, err := folder.NewMonitor(dir).Poll()
	if err != nil {
		return err
	}
	for _, notice := range status.Notices {
		say(os.Stderr, notice)
	}
	return export.Curves(w, manifest.Cohort, status.Epochs)
}
