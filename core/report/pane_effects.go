package report

import (
	"fmt"
	"strconv"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

func relationsPane(e *explain.Explanation) *pane {
	p := &pane{Title: "Relations"}
	switch {
	case e.Relations == nil:
		p.say("The model %s has no RGCN, so it passes no messages between codes and drugs.", e.Source.Model)
		return p
	case len(e.Relations.Cells) > 0:
	case len(e.Nodes[data.Medication]) == 0:
		p.say("%s no previous drug, so the RGCN has no edges. The effects on this visit's drugs are under Compare.",
			when(e.Query.Visit == 0, "A first visit has")+when(e.Query.Visit > 0, "This visit has"))
		return p
	default:
		p.say("The RGCN has no edges: it needs a diagnosis or procedure and a previous drug that training visits have.")
		return p
	}

	measure, none := "Effect", "no positive link"
	if e.Relations.Cooccurrence {
		measure, none = "Co-occurrence", "no relation"
	}
	t := &table{Caption: "Typed edges, with the first layer's messages and the pair's cosine before and after the RGCN", Columns: []column{
		{"Code", prose}, {"Previous drug", prose}, {"Type", number}, {measure, number}, {"To code", number}, {"To drug", number}, {"Cosine", number}}}
	eachRelation(e, func(cause, drug query.Term, r explain.Relation) {
		if r.Type == 0 {
			return
		}
		evidence := e.Evidence[explain.Pair{Cause: cause.ID, Drug: drug.ID}]
		value := signed(evidence.Effect)
		if e.Relations.Cooccurrence {
			value = fixed(evidence.Cooccurrence)
		}
		t.addGrouped(cause.Label(), drug.Label(), strconv.Itoa(r.Type), when(evidence.Enough, value), fixed(float64(r.ToCode[0])), fixed(float64(r.ToDrug[0])),
			fixed(float64(r.Similarity[0]))+" → "+fixed(float64(r.Similarity[len(r.Similarity)-1])))
	})
	p.say("The RGCN joins each diagnosis and procedure to each drug of the previous visit (eq. 7-8). Of its %s, type 0 (%s) has %d.%s",
		count(len(e.Relations.Cells), "edge"), none, len(e.Relations.Cells)-len(t.Rows),
		when(len(e.Relations.Bounds) > 0, fmt.Sprintf(" The types from 1 up start at %s of %s.",
			when(e.Relations.Cooccurrence, "rates")+when(!e.Relations.Cooccurrence, "effects"), strings.Join(each(e.Relations.Bounds, fixed), ", "))))
	p.show(t)
	return p
}

func comparePane(e *explain.Explanation) *pane {
	p := &pane{Title: "Compare"}
	drugs := drugsInPlay(e)
	all := evidenceOn(e, drugs)
	enough := filter(all, func(x explain.Evidence) bool { return x.Enough })
	if len(enough) == 0 {
		p.say("No pair of a code and a drug of this visit has enough training visits to judge.")
		return p
	}
	kept, lost := links(enough), removed(enough)
	p.say("Co-occurrence is the share of a code's training visits that have the drug. The effect is the difference that the code makes to that share, "+
		"adjusted for the drug's other causes. Of %s, adjustment keeps %s and removes %s.%s %s",
		count(len(all), "pair"), count(len(kept), "link"), count(len(lost), "association"),
		when(len(enough) < len(all), fmt.Sprintf(" There are too few visits to judge %d.", len(all)-len(enough))), effectsCaveat)
	p.Blocks = append(p.Blocks, block{HeatMaps: heatMaps(e, drugs, enough)})

	t := &table{Caption: "Links that adjustment keeps, with the code's training visits that have the drug", Columns: []column{
		{"Code", prose}, {"Drug", prose}, {"Visits", number}, {"Co-occurs", number}, {"Effect [95%]", number}, {"Truth", word}}}
	for _, x := range kept {
		t.addGrouped(x.Cause.Label(), x.Drug.Label(), fmt.Sprintf("%d/%d", x.Together, x.Visits), fixed(x.Cooccurrence), interval(x), x.Verdict.String())
	}
	p.show(t)

	t = &table{Caption: "Associations that adjustment removes", Columns: []column{
		{"Code", prose}, {"Drug", prose}, {"Co-occurs", number}, {"Crude", number}, {"Effect", number}, {"Explained by", prose}, {"Truth", word}}}
	const most = 12
	if len(lost) > most {
		t.Caption += fmt.Sprintf(": the largest %d of %d", most, len(lost))
	}
	for _, x := range lost[:min(len(lost), most)] {
		backdoor := ""
		if x.Backdoor != nil {
			backdoor = x.Backdoor.Label()
		}
		t.add(x.Cause.Label(), x.Drug.Label(), fixed(x.Cooccurrence), signed(x.Crude), signed(x.Effect), backdoor, x.Verdict.String())
	}
	p.show(t)
	return p
}
