package render

import (
	"fmt"
	"strings"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/data"
)

// The notices.
const (
	Disclaimer     = "For research and teaching, not for clinical use"
	SyntheticBadge = "Synthetic data"
	WhatIfCaveat   = "The model's response to a changed record, not a patient's to treatment."
	EffectsCaveat  = "Effects are on prescribing, not on health, and assume no unrecorded confounder."
)

// Notice is what every export has to say about itself.
func Notice(synthetic bool) string { return When(synthetic, SyntheticBadge+". ") + Disclaimer }

// InputKinds names the kinds as the model reads them, and KindTitles heads a list of each.
var (
	InputKinds = [data.NumKinds]string{"diagnosis", "procedure", "previous drug"}
	KindTitles = [data.NumKinds]string{"Diagnoses", "Procedures", "Previous drugs"}
)

// Names lists things by name. Names hold commas, so semicolons part them.
func Names[T interface{ Label() string }](things []T) string {
	return strings.Join(explain.Each(things, T.Label), "; ")
}

// Day is a visit's day, or its rank.
func Day(stay explain.Stay) string {
	const day = len("2006-01-02")
	if len(stay.Time) > day && stay.Time[4] == '-' {
		return stay.Time[:day]
	}
	return stay.Time
}

// TrainingVisits says how many have a code, unless they are too few to tell of.
func TrainingVisits(visits int, tooRare bool) string {
	if tooRare {
		return "few training visits"
	}
	return Count(visits, "training visit")
}

// Role is a node's role, or why it has none worth reading.
func Role(node explain.Node) string {
	switch {
	case node.Unseen:
		return "unseen"
	case node.TooRare:
		return "too rare"
	}
	return node.Role.String()
}

// NodeNotes explains, in sentences, what may puzzle about a node.
func NodeNotes(e *explain.Explanation, node explain.Node) []string {
	switch {
	case node.Unseen:
		return []string{"No training visit has this code, so the model ignores it."}
	case node.TooRare:
		return []string{fmt.Sprintf("Too rare to judge: an edge needs the evidence of %d training patients. The model still reads the code.", e.Source.MinTogether)}
	case !e.Joined(node.ID):
		return []string{"No edge: the training visits tie it to no other code of this visit."}
	case node.Role == causal.Independent:
		return []string{fmt.Sprintf("Independent: only an edge to another %s counts for its role.", node.ID.Kind)}
	}
	return nil
}

// Side says what a code is to the other end of its edge.
func Side(side explain.Side, negative bool) string {
	if negative {
		return [...]string{"curbed by", "avoids", "curbs"}[side]
	}
	return [...]string{"caused by", "joined to", "leads to"}[side]
}

// Arrow stands between an edge's ends.
func Arrow(edge explain.Edge) string {
	if edge.Directed {
		return "→"
	}
	return "—"
}

// Edge names an edge of a visit by its ends.
func Edge(e *explain.Explanation, edge explain.Edge) string {
	return e.Node(edge.From).Label() + " " + Arrow(edge) + " " + e.Node(edge.To).Label()
}

// EdgeNote says what an arrow does not, and may be empty.
func EdgeNote(edge explain.Edge) string {
	if edge.Verdict == explain.Missed {
		return "not found"
	}
	return Join(", ", When(edge.Negative, "negative"), When(!edge.Directed, "direction unknown"))
}

// Stability says how often resampling found an edge.
func Stability(edge explain.Edge) string {
	return "found " + Percent(edge.Present) + When(edge.Directed, ", this way "+Percent(edge.SameDirection))
}

// NoRelations says why the RGCN has no edge at a visit.
func NoRelations(e *explain.Explanation) string {
	why := "No diagnosis or procedure that training has seen"
	switch {
	case e.Query.Visit == 0 && len(e.Nodes[data.Medication]) == 0:
		why = "A first visit has no previous drug"
	case len(e.Seen(data.Medication)) == 0:
		why = "No previous drug that training has seen"
	}
	return why + ", so the RGCN has no edge."
}

// EdgeTypes is the legend of the RGCN's types.
func EdgeTypes(r *explain.Relations) string {
	legend, write := "type 0 is no link; 1 to %d start at effects of %s points", Points
	if r.Cooccurrence {
		legend, write = "types 1 to %d start at co-occurrences of %s", Percent
	}
	if len(r.Bounds) == 0 {
		return "type 0 is no link"
	}
	return fmt.Sprintf(legend, len(r.Bounds), strings.Join(explain.Each(r.Bounds, write), ", "))
}

// WhatIf names what a what-if changed, and is empty if that is nothing.
func WhatIf(changes explain.Changes) string {
	return Join(" and ", When(len(changes.Added) > 0, "with "+Names(changes.Added)), When(len(changes.Removed) > 0, "without "+Names(changes.Removed)))
}
