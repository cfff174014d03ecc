package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
)

var setAside = map[explain.Standing]string{explain.Dropped: "dropped", explain.Withheld: "withheld", explain.Lost: "lost"}

func addDrugs(s *render.Section, e *explain.Explanation) {
	s.Say(verdictOnDrugs(e))
	s.Add(render.Alert(render.Despite(e)))
	t := render.NewTable("Base is the share of training visits that have the drug", render.Prose("Drug"), render.Prose("Code"),
		render.Gauge("Score"), render.Digits("Base"), render.Word("Outcome"), render.Word("Course"), render.Prose("Why"))
	t.Tick, t.Notes = e.Threshold, []string{render.WhyKey}
	for _, drug := range e.InPlay() {
		row := t.Add(drug.Name, drug.Code, when(!e.Unscored, render.Hundredths(drug.Score)), render.BaseRate(drug),
			render.Join(", ", drug.Outcome().String(), setAside[drug.Standing]),
			render.Course(e, drug), strings.Join(explain.Each(render.Why(drug), render.Clause.String), " · "))
		row.Bar, row.Faint = drug.Score, !drug.Recommended
	}
	reasons := shiftsTable
	if e.HasShares {
		reasons = sharesTable
	}
	s.Add(t, render.List(droppedNotes(e)), reasons(e), interactionsTable(e))
	s.Say(interactionNotes(e)...)
}

func droppedNotes(e *explain.Explanation) []string {
	return append(explain.Each(e.Standing(explain.Dropped), func(drug explain.Drug) string {
		return "Dropped to hold the DDI budget: " + drug.Label() + ", for its interaction with " + drug.DroppedFor.Label() + "."
	}), explain.Each(e.Standing(explain.Withheld), func(drug explain.Drug) string {
		return "Withheld, as it is not more likely than not: " + drug.Label() + ", for its negative link from " + render.Names(drug.Opposing) + "."
	})...)
}

func sharesTable(e *explain.Explanation) *render.Table {
	t := render.NewTable("What this model did: each score, divided exactly into its shares",
		render.Prose("Drug"), render.Digits("Share"), render.Prose("From"), render.Word("Recorded reason"))
	for _, drug := range e.InPlay() {
		shares, rest := drug.Parts()
		for _, share := range shares {
			t.AddGrouped(drug.Label(), render.Signed(share.Value, 2), render.Share(share), render.Stated(share.Stated))
		}
		if math.Abs(rest) >= explain.LeastShift {
			t.AddGrouped(drug.Label(), render.Signed(rest, 2), "all smaller shares").Faint = true
		}
	}
	return t
}

func shiftsTable(e *explain.Explanation) *render.Table {
	t := render.NewTable("What this model did: the inputs that moved each score most, against the same visit without them",
		render.Prose("Drug"), render.Digits("Up"), render.Prose("Raised by"), render.Digits("Down"), render.Prose("Lowered by"))
	const most = 2
	for _, drug := range e.InPlay() {
		up := explain.Keep(drug.Moves(), func(r explain.Reason) bool { return r.Shift > 0 })
		down := explain.Keep(drug.Moves(), func(r explain.Reason) bool { return r.Shift < 0 })
		for rank := range min(max(len(up), len(down)), most) {
			row := t.AddGrouped(drug.Label())
			for side, reasons := range [][]explain.Reason{up, down} {
				if rank < len(reasons) {
					row.Cells[1+2*side], row.Cells[2+2*side] = render.Signed(reasons[rank].Shift, 2), input(reasons[rank].Term)+aside(render.Stated(reasons[rank].Stated))
				}
			}
		}
	}
	return t
}

func aside(text string) string { return when(text != "", " ["+text+"]") }

func input(term query.Term) string {
	return term.Label() + when(term.ID.Kind == data.Medication, " (previous)")
}

func interactionsTable(e *explain.Explanation) *render.Table {
	t := render.NewTable("Interactions", render.Prose("Drug"), render.Prose("With"), render.Word("In"), render.Prose("Why"))
	for _, pair := range e.Recommended.Interactions {
		both := slices.Contains(e.Prescribed.Interactions, pair)
		t.Add(pair.A.Label(), pair.B.Label(), when(both, "both")+when(!both, "recommended"), pair.Description)
	}
	for _, pair := range e.Prescribed.Interactions {
		if !slices.Contains(e.Recommended.Interactions, pair) {
			t.Add(pair.A.Label(), pair.B.Label(), "prescribed", pair.Description).Faint = true
		}
	}
	return t
}

func addComparison(s *render.Section, e *explain.Explanation) {
	pairs := e.Pairs(e.InPlay())
	few, kept, removed := len(pairs.With(explain.TooFew)), pairs.Links(), pairs.Removed()
	if few == len(pairs) {
		s.Say("No pair of a code and a drug of this visit has enough training visits to judge.")
		return
	}
	s.Say(fmt.Sprintf("Co-occurrence is the share of a code's training visits that have the drug. The effect is the difference that the code makes to that share, "+
		"in percentage points, adjusted for the drug's other causes. Of %s, adjustment keeps %s and removes %s.%s %s",
		render.Count(len(pairs), "pair"), render.Count(len(kept), "link"), render.Count(len(removed), "association"),
		when(few > 0, fmt.Sprintf(" There are too few visits to judge %d.", few)), render.EffectsCaveat))

	links := render.NewTable("Links in the records that adjustment keeps, with the code's training visits that have the drug", render.Prose("Code"), render.Prose("Drug"),
		render.Digits("Visits"), render.Digits("Co-occurs"), render.Digits("Effect"), render.Digits("95%"), render.Prose("Use"), render.Word("Truth"))
	for _, x := range kept {
		links.AddGrouped(x.Cause.Label(), x.Drug.Label(), fmt.Sprintf("%d/%d", x.Together, x.Visits),
			render.Percent(x.Cooccurrence), render.Points(x.Effect), render.Interval(x)+when(x.Required, ", given"), render.Use(e, x), x.Verdict.String())
	}
	const most = 12
	gone := render.NewTable("Associations that adjustment removes"+largest(most, len(removed)),
		render.Prose("Code"), render.Prose("Drug"), render.Digits("Co-occurs"), render.Digits("Crude"), render.Digits("Effect"), render.Prose("Explained by"), render.Word("Truth"))
	for _, x := range removed[:min(len(removed), most)] {
		gone.Add(x.Cause.Label(), x.Drug.Label(), render.Percent(x.Cooccurrence), render.Points(x.Crude), render.Points(x.Effect), render.ExplainedBy(x), x.Verdict.String())
	}
	s.Add(heatMaps(e, pairs), links, gone)
}

// heatMaps sets co-occurrence beside effects, as the paper's Figure 6 does, for the codes and drugs that have a pair with enough visits.
func heatMaps(e *explain.Explanation, pairs explain.Pairs) render.HeatMaps {
	judged := map[data.Code]bool{}
	for _, x := range pairs {
		judged[x.Cause.ID], judged[x.Drug.ID] = judged[x.Cause.ID] || x.Enough, judged[x.Drug.ID] || x.Enough
	}
	codes := explain.Keep(e.Causes(), func(n explain.Node) bool { return judged[n.ID] })
	drugs := explain.Keep(e.InPlay(), func(d explain.Drug) bool { return judged[d.ID] })
	draw := func(title string, value func(explain.Evidence) float64, marks map[explain.Finding]render.Mark) render.HeatMap {
		marks[explain.TooFew] = render.Hatched
		return render.HeatMap{
			Title: title, Rows: explain.Each(drugs, explain.Drug.Label), Columns: explain.Each(codes, explain.Node.Label),
			Cells: explain.Each(drugs, func(drug explain.Drug) []render.HeatCell {
				return explain.Each(codes, func(code explain.Node) render.HeatCell {
					x := e.Of(code.Term, drug.Term)
					tip := fmt.Sprintf("%s and %s. %s%s", code.Label(), drug.Label(), render.Finding(x.Finding()), render.Effect(x))
					return render.HeatCell{Value: value(x), Mark: marks[x.Finding()], Tip: render.Join(" ", tip, strings.Join(render.Grounds(x), " "))}
				})
			}),
		}
	}
	return render.HeatMaps{
		Maps: []render.HeatMap{
			draw("Co-occurrence, %", func(x explain.Evidence) float64 { return x.Cooccurrence },
				map[explain.Finding]render.Mark{explain.Removed: render.Dashed}),
			draw("Causal effect, percentage points", func(x explain.Evidence) float64 { return x.Effect },
				map[explain.Finding]render.Mark{explain.LinkFor: render.Outlined, explain.LinkAgainst: render.Outlined}),
		},
		Keys: map[render.Mark]string{render.Dashed: "removed by adjustment", render.Outlined: "kept as a link", render.Hatched: "too few visits"},
	}
}
