package main

import "github.com/spf13/cobra"

func newScoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "score [--data DIR] --predictions FILE --run DIR", Short: "Make a run from another program's scores",
		Long: `Make a run from another program's scores, to evaluate, compare and explore like any other.
The table has the columns patient, visit, drug and score, for every validation and
test visit. A missing row is 0. A column "recommended" gives the program's own set.`,
	}
	cohortDir, dir, path := dataFlag(command), runFlag(command), new(string)
	command.Flags().Var(&pathValue{path, "FILE"}, "predictions", "the table of scores (required)")
	must(command.MarkFlagRequired("predictions"))
	addSetFlag(command)
	how := addTrainerFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return how.prepareAndTrain(command, *cohortDir, *dir, *path)
	}
	return command
}
