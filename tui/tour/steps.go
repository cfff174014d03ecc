package tour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
	"causalmed/data/safetext"
	"causalmed/tui/session"
	"causalmed/tui/visit"
)

// Stop is what one step of the tour shows and says.
type Stop struct {
	Screen session.Screen
	// Pane is the pane of the Visit screen.
	Pane        int
	Title, Text string
	// Code and Drug are to be selected, and Edit tried. Each may be nil.
	Code, Drug *query.Term
	Edit       *query.Edit
}

// steps make the stops after the first, from the visit as it was recorded.
// Each says only what it finds there, and says so when it finds nothing.
var steps = []func(story) Stop{claims, backdoor, adjusted, graph, weights, relations, drugs, interactions, whatIf}

// story is the visit, with the pair that best shows co-occurrence misleading.
type story struct {
	*explain.Explanation
	// changed is the explanation on screen, which differs during a what-if.
	changed *explain.Explanation
	// pairs are those of the Compare screen that have enough visits.
	pairs explain.Pairs
	// decoy is an association that adjustment removed, and link the one behind it, or else the strongest. Both may be nil.
	decoy, link *explain.Evidence
}

func storyOf(e *explain.Explanation) story {
	s := story{Explanation: cmp.Or(e.Before, e), changed: e}
	s.pairs = explain.Keep(s.Pairs(s.InPlay()), func(p explain.Evidence) bool { return p.Enough })
	s.decoy = best(s.pairs, func(p explain.Evidence) float64 {
		if p.Backdoor == nil || s.Node(p.Backdoor.ID) == nil {
			return 0
		}
		// A diagnosis behind a true backdoor makes the clearest lesson.
		if p.Cause.ID.Kind == data.Diagnosis && p.Route == explain.BackdoorPath {
			return p.Crude + 1
		}
		return p.Crude
	})
	s.link = best(s.pairs, func(p explain.Evidence) float64 {
		if !p.Indicates() || s.decoy != nil && (p.Cause != *s.decoy.Backdoor || p.Drug != s.decoy.Drug) {
			return 0
		}
		return p.Effect
	})
	return s
}

// best returns the first item with the highest positive merit, or nil.
func best[T any](items []T, merit func(T) float64) *T {
	var found *T
	most := 0.0
	for i, item := range items {
		if m := merit(item); m > most {
			found, most = &items[i], m
		}
	}
	return found
}

// name marks a term to be stressed. See Tour.View.
func name(term query.Term) string { return stress + safetext.Terminal(term.Label()) + stress }

func names(terms []query.Term) string {
	const most = 3
	var labels []string
	for _, term := range terms[:min(len(terms), most)] {
		labels = append(labels, name(term))
	}
	if len(terms) > most {
		labels = append(labels, fmt.Sprintf("%d more", len(terms)-most))
	}
	if n := len(labels); n > 1 {
		return strings.Join(labels[:n-1], ", ") + " and " + labels[n-1]
	}
	return strings.Join(labels, "")
}

func (stop Stop) at(pair *explain.Evidence) Stop {
	stop.Code, stop.Drug = &pair.Cause, &pair.Drug
	return stop
}

func claims(s story) Stop {
	stop := Stop{Screen: session.Compare, Title: "What co-occurrence claims"}
	stop.Text = fmt.Sprintf(
		"The left map says how often each drug is given with each code of this visit. In %d of %s, that is half the time or more. ",
		len(explain.Keep(s.pairs, func(p explain.Evidence) bool { return p.Cooccurrence >= 0.5 })),
		render.Count(len(s.pairs), "pair"),
	)
	pair := cmp.Or(s.decoy, s.link)
	if pair == nil {
		return stop
	}
	stop.Text += fmt.Sprintf(
		"Visits with %s get %s %s of the time. Is the one a reason for the other?",
		name(pair.Cause),
		name(pair.Drug),
		render.Percent(pair.Cooccurrence),
	)
	return stop.at(pair)
}

func backdoor(s story) Stop {
	stop := Stop{Screen: session.Compare, Title: "The backdoor path"}
	d := s.decoy
	if d == nil {
		stop.Text = "A code can meet a drug often only because it travels with the drug's real indication. " +
			"In this run, no other code of this visit accounts for an association in that way."
		return stop
	}
	tie := [...]string{
		explain.Alongside:    "%[1]s travels with %[2]s, which",
		explain.BackdoorPath: "In the graph, %[2]s causes %[1]s. It also",
		explain.IndirectPath: "%[1]s leads to %[2]s, which",
	}[d.Route]
	if d.Route == explain.IndirectPath {
		stop.Title = "The indirect path"
	}
	stop.Text = fmt.Sprintf(
		"There is no direct link. "+tie+" brings %[3]s. Adjust for the drug's other causes, and the crude %[4]s points become %[5]s.",
		name(d.Cause),
		name(*d.Backdoor),
		name(d.Drug),
		render.Points(d.Crude),
		render.Points(d.Effect),
	)
	return stop.at(d)
}

func adjusted(s story) Stop {
	stop := Stop{Screen: session.Compare, Title: "What adjustment leaves"}
	stop.Text = fmt.Sprintf("The right map adjusts every pair in that way. It keeps %s, marked *, and removes %s, marked ×.",
		render.Count(len(s.pairs.Links()), "direct link"),
		render.Count(len(s.pairs.Removed()), "association"))
	if s.link == nil {
		return stop
	}
	stop.Text += fmt.Sprintf(
		" One that stays: in the records, %s moves the chance of %s by %s points.",
		name(s.link.Cause),
		name(s.link.Drug),
		render.Points(s.link.Effect),
	)
	return stop.at(s.link)
}

func graph(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Graph, Title: "The visit's causal graph"}
	stop.Text = "The training visits also show how the diagnoses bear on each other. Lines run down from a cause to its effects. "
	ends := func(node explain.Node) (causes, effects []query.Term) {
		for _, tie := range s.Ties(node.ID) {
			switch {
			case tie.Verdict == explain.Missed || tie.Negative || tie.Other.ID.Kind != node.ID.Kind:
			case tie.Side == explain.CausedBy:
				causes = append(causes, tie.Other)
			case tie.Side == explain.LeadsTo:
				effects = append(effects, tie.Other)
			}
		}
		return causes, effects
	}
	hub := best(s.Nodes[data.Diagnosis], func(node explain.Node) float64 {
		causes, effects := ends(node)
		return float64(len(causes) + len(effects))
	})
	if hub == nil {
		stop.Text += "In this run, no diagnosis of this visit is found to lead to another."
		return stop
	}
	var parts []string
	causes, effects := ends(*hub)
	if len(causes) > 0 {
		parts = append(parts, "follows from "+names(causes))
	}
	if len(effects) > 0 {
		parts = append(parts, "leads to "+names(effects))
	}
	stop.Text, stop.Code = stop.Text+name(hub.Term)+" "+strings.Join(parts, ", and ")+".", &hub.Term
	return stop
}

func weights(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Weights, Title: "Roles and their weights"}
	stop.Text = "Its place in the graph gives each code a role. "
	if s.RoleWeights == nil {
		stop.Text += "This run's model does not weigh the roles."
		return stop
	}
	stop.Text += "The model weighs the roles anew at each visit. "
	gap := func(node explain.Node, then explain.Appearance) float64 {
		if then.Role == node.Role {
			return 0
		}
		return 1 + math.Abs(then.Weight-node.Weight)
	}
	furthest := func(node explain.Node) *explain.Appearance {
		return best(node.Appearances, func(then explain.Appearance) float64 { return gap(node, then) })
	}
	node := best(s.Nodes[data.Diagnosis], func(node explain.Node) float64 {
		return gap(node, *cmp.Or(furthest(node), &explain.Appearance{Role: node.Role}))
	})
	if node == nil {
		stop.Text += "In this run, none of these diagnoses changes its role between this patient's visits."
		return stop
	}
	then := furthest(*node)
	stop.Text += fmt.Sprintf("%s has the role %q here, with weight %.2f, but %q at visit %d, with weight %.2f.",
		name(node.Term), node.Role, node.Weight, then.Role, then.Visit+1, then.Weight)
	stop.Code = &node.Term
	return stop
}

func relations(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Relations, Title: "Relations with the last drugs"}
	if s.Relations == nil {
		stop.Text = "This run's model passes no messages between codes and drugs."
		return stop
	}
	stop.Text = "A graph network passes messages between each code and each previous drug, along an edge typed by the strength of their tie. "
	cells := s.Pairs(explain.Keep(s.Drugs, func(d explain.Drug) bool { return d.Continued }))
	cell := func(p explain.Evidence) explain.Relation {
		return s.Relations.Cells[explain.Pair{Cause: p.Cause.ID, Drug: p.Drug.ID}]
	}
	top := best(cells, func(p explain.Evidence) float64 { return float64(cell(p).Type) * (1 + p.Effect/100) })
	if top == nil {
		stop.Text += "This visit has no such pair with a positive link."
		return stop
	}
	similarity := cell(*top).Similarity
	before, after, conclusion := similarity[0], similarity[len(similarity)-1], "the messages make the two more alike"
	if after-before < 0.2 {
		conclusion = "the messages do little to make the two alike"
	}
	stop.Text += fmt.Sprintf("%s and %s have type %d. Their similarity goes from %s to %s: %s.",
		name(top.Cause), name(top.Drug), cell(*top).Type, render.Hundredths(before), render.Hundredths(after), conclusion)
	return stop.at(top)
}

func drugs(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Drugs, Title: "The drugs, and what each is for"}
	caused := explain.Keep(s.Standing(explain.Chosen), func(d explain.Drug) bool { return d.Basis == explain.ForCodes })
	stop.Text = fmt.Sprintf("The model recommends %s: %s. For %d, it relies most on a code of this visit. "+
		"Under the list, what the model did stands beside what the records show.",
		render.Count(s.Recommended.Size, "drug"), render.Outcomes(s.Explanation), len(caused))
	if !s.HasReasons && !s.HasShares {
		stop.Text = "One moment: the model is running without each input in turn, to see which it relies on."
	}
	if s.link != nil {
		return stop.at(s.link)
	}
	return stop
}

func interactions(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Drugs, Title: "Interactions"}
	if !s.Source.HasDDI {
		stop.Text = "This cohort has no table of drug interactions, so nothing can be said of them."
		return stop
	}
	pairs := s.Recommended.Interactions
	stop.Text = "The model's drugs have a DDI rate of " + render.DDIRate(s.Recommended) +
		render.When(s.HasPrescription(), ", and the record's "+render.DDIRate(s.Prescribed)) + ". "
	if len(pairs) > 0 {
		stop.Text += fmt.Sprintf(
			"One is %s with %s. Press [ a few times to tighten the DDI budget and see what gives way.",
			name(pairs[0].A),
			name(pairs[0].B),
		)
		stop.Drug = &pairs[0].A
	}
	return stop
}

func whatIf(s story) Stop {
	stop := Stop{Screen: session.Visit, Pane: visit.Drugs, Title: "What if"}
	const farewell = "Now press esc and explore: u undoes a change, and e explains any pane."
	if s.link == nil {
		stop.Text = "Press w to change the record and see how the model responds. " + farewell
		return stop
	}
	stop.Edit, stop.Drug = &query.Edit{Code: s.link.Cause.ID, Remove: true}, &s.link.Drug
	if slices.Equal(s.changed.Query.Edits, []query.Edit{*stop.Edit}) {
		stop.Text = fmt.Sprintf("Without %s in the record, the score of %s goes from %.2f to %.2f. ",
			name(s.link.Cause), name(s.link.Drug), s.Drug(s.link.Drug.ID).Score, s.changed.Drug(s.link.Drug.ID).Score)
	}
	stop.Text += farewell
	return stop
}
