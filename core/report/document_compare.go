package report

import (
	"fmt"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/render"
	"causalmed/data"
)

const noPairs = "No pair of a code and a drug of this visit has enough training visits to judge."

func addComparison(s *render.Section, e *explain.Explanation, withMaps bool) {
	pairs := e.Pairs(e.InPlay())
	few, kept, removed := len(pairs.With(explain.TooFew)), pairs.Links(), pairs.Removed()
	if few == len(pairs) && !e.Crowded {
		s.Say(noPairs)
		return
	}
	s.Say(fmt.Sprintf("Co-occurrence is the share of a code's training visits that have the drug. The direct effect is the difference that the code makes to that share, "+
		"in percentage points, adjusted for the drug's other causes. Of %s, adjustment keeps %s and removes %s.%s %s",
		render.Count(len(e.Order)*len(e.InPlay()), "pair"), render.Count(len(kept), "link"), render.Count(len(removed), "association"),
		when(few > 0 && !e.Crowded, fmt.Sprintf(" There are too few visits to judge %d.", few)), render.EffectsCaveat))

	links := render.NewTable("Links in the records that adjustment keeps, with the code's training visits that have the drug", render.Prose("Code"), render.Prose("Drug"),
		render.Digits("Visits"), render.Digits("Co-occurs"), render.Digits("Direct"), render.Digits("95%"), render.Prose("Use"), render.Word("Truth"))
	for _, x := range kept {
		links.AddGrouped(x.Cause.Label(), x.Drug.Label(), fmt.Sprintf("%d/%d", x.Together, x.Visits),
			render.Percent(x.Cooccurrence), render.Points(x.Effect), render.Interval(x)+when(x.Required, ", given"), render.Use(e, x), x.Verdict.String())
	}
	if withMaps {
		codes, drugs := judgedAxes(e, pairs)
		s.Add(heatMaps(e, codes, drugs))
	}
	s.Add(links)
	for _, route := range render.Routes {
		s.Add(removalsTable(route, pairs.By(route)))
	}
}

func removalsTable(route explain.Route, removed explain.Pairs) *render.Table {
	const most = 8
	caption := [...]string{
		explain.BackdoorPath: "Confounded associations, which a common cause accounts for wholly or mostly",
		explain.IndirectPath: "Indirect effects, where the code leads to the drug through a mediator",
		explain.Alongside:    "Associations that are confounded or indirect, where no arrow says which",
	}[route]
	t := render.NewTable(caption+largest(most, len(removed)), render.Prose("Code"), render.Prose("Drug"),
		render.Digits("Co-occurs"), render.Digits("Crude"), render.Digits("Direct"), render.Prose("Explained by"), render.Word("Truth"))
	for _, x := range removed[:min(len(removed), most)] {
		t.Add(x.Cause.Label(), x.Drug.Label(), render.Percent(x.Cooccurrence), render.Points(x.Crude), render.Points(x.Effect), render.ExplainedBy(x), x.Verdict.String())
	}
	return t
}

// judgedAxes returns the codes and the drugs that have a pair with enough visits.
func judgedAxes(e *explain.Explanation, pairs explain.Pairs) ([]explain.Node, []explain.Drug) {
	judged := map[data.Code]bool{}
	for _, x := range pairs {
		judged[x.Cause.ID], judged[x.Drug.ID] = judged[x.Cause.ID] || x.Enough, judged[x.Drug.ID] || x.Enough
	}
	return explain.Keep(e.Causes(), func(n explain.Node) bool { return judged[n.ID] }), explain.Keep(e.InPlay(), func(d explain.Drug) bool { return judged[d.ID] })
}

var removalMarks = [explain.NumRoutes]render.Mark{explain.BackdoorPath: render.Dashed, explain.IndirectPath: render.Ringed, explain.Alongside: render.Dotted}

func markOf(x explain.Evidence) render.Mark {
	switch {
	case !x.Enough:
		return render.Hatched
	case x.Linked:
		return render.Outlined
	case x.Removed:
		return removalMarks[x.Route]
	}
	return ""
}

// heatMaps sets co-occurrence beside effects, as the paper's Figure 6 does. Only the effects mark what adjustment found.
func heatMaps(e *explain.Explanation, codes []explain.Node, drugs []explain.Drug) render.HeatMaps {
	draw := func(title string, cell func(explain.Evidence) (float64, render.Mark)) render.HeatMap {
		return render.HeatMap{
			Title: title, Rows: explain.Each(drugs, explain.Drug.Label), Columns: explain.Each(codes, explain.Node.Label),
			Cells: explain.Each(drugs, func(drug explain.Drug) []render.HeatCell {
				return explain.Each(codes, func(code explain.Node) render.HeatCell {
					x := e.Of(code.Term, drug.Term)
					tip := fmt.Sprintf("%s and %s. %s%s", code.Label(), drug.Label(), render.Headline(x), render.Effect(x))
					value, mark := cell(x)
					return render.HeatCell{Value: value, Mark: mark, Tip: render.Join(" ", tip, strings.Join(render.Grounds(x), " "))}
				})
			}),
		}
	}
	keys := map[render.Mark]string{render.Outlined: "a direct link", render.Hatched: "too few visits"}
	for route, mark := range removalMarks {
		keys[mark] = render.RemovalKey[route]
	}
	return render.HeatMaps{Keys: keys, Maps: []render.HeatMap{
		draw("Co-occurrence, %", func(x explain.Evidence) (float64, render.Mark) {
			return x.Cooccurrence, render.Mark(when(!x.Enough, string(render.Hatched)))
		}),
		draw("Direct effect, points", func(x explain.Evidence) (float64, render.Mark) { return x.Effect, markOf(x) }),
	}}
}
