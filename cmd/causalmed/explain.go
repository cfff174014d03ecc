package main

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/report"
)

type explainFlags struct {
	patient, visit, format string
	add, remove            []string
	stability              bool
	budget                 *budgetValue
}

func newExplainCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "explain --run DIR --patient ID", Short: "Show why one visit got its drugs",
		Example: `  causalmed explain --run my-run --patient 1334 --visit 2
  causalmed explain --run my-run --patient 1334 --visit 2 --remove "regional enteritis"
  causalmed explain --run my-run --patient 1334 --visit 2 --out case.svg`,
	}
	dir, out, f, flags := runFlag(command), outFlag(command), &explainFlags{budget: budgetFlag(command)}, command.Flags()
	newPatients := folderFlag(command, "data", "take the patient from this cohort of new patients, not from the run's")
	flags.StringVar(&f.patient, "patient", "", "the patient's `ID` (required)")
	flags.StringVar(&f.visit, "visit", "", "the visit's `ID` (default: the last)")
	flags.StringVar(&f.format, "format", "", strings.Join(formatNames(), ", ")+" (default: by the ending of --out, else text)")
	flags.StringArrayVar(&f.add, "add", nil, "what if the visit had this diagnosis, procedure or previous drug: a `CODE` or name")
	flags.StringArrayVar(&f.remove, "remove", nil, "what if the visit lacked this `CODE` or name")
	flags.BoolVar(&f.stability, "stability", false, "add each edge's bootstrap stability")
	must(command.MarkFlagRequired("patient"))
	completeWith(command, "format", formatNames()...)
	command.RunE = func(command *cobra.Command, _ []string) error {
		format, err := chooseFormat(f.format, *out)
		if err != nil {
			return err
		}
		r, err := openModel(*dir)
		if err == nil && *newPatients != "" {
			r, err = withNewPatients(command.Context(), r, *newPatients)
		}
		if err != nil {
			return err
		}
		e, err := f.explain(command.Context(), r)
		if err != nil {
			return err
		}
		return writeOut(*out, func(w io.Writer) error { return report.Write(w, e, format) }, *newPatients)
	}
	return command
}

func (f *explainFlags) explain(ctx context.Context, r *query.Run) (*explain.Explanation, error) {
	q, err := query.Locate(r, f.patient, f.visit)
	if err != nil {
		return nil, err
	}
	q.Budget = f.budget.rate
	if q, err = explain.WithEdits(r, q, f.add, f.remove); err != nil {
		return nil, err
	}
	e, err := explain.Visit(r, q)
	if err == nil && f.stability {
		e, err = explain.WithStability(ctx, r, e)
	}
	if err != nil {
		return nil, err
	}
	return explain.WithReasons(ctx, r, e)
}

func formatNames() []string {
	var names []string
	for _, format := range report.Formats {
		names = append(names, string(format))
	}
	return names
}

func chooseFormat(name, out string) (report.Format, error) {
	switch ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(out), ".")); {
	case name != "":
	case slices.Contains(formatNames(), ending):
		name = ending
	case slices.Contains([]string{"pdf", "png", "jpg", "jpeg", "eps"}, ending):
		return "", wrongCallf("cannot write %s: write an .svg file and convert it, for example with rsvg-convert", strings.ToUpper(ending))
	default:
		name = "text"
	}
	if !slices.Contains(formatNames(), strings.ToLower(name)) {
		return "", wrongCallf("unknown format %q: use %s", name, strings.Join(formatNames(), ", "))
	}
	return report.Format(strings.ToLower(name)), nil
}
