package teaching

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/records"
)

// Hide returns a synthetic cohort's same patients with some codes unrecorded, each given by its code or its name.
// In the true graph a cause of a hidden code becomes a cause of its effects, and its effects stay unjoined.
func Hide(c *data.Cohort, names []string) (*data.Cohort, error) {
	if len(names) == 0 {
		return c, nil
	}
	hidden, truth := map[data.Code]bool{}, c.Truth
	var labels []string
	for _, name := range names {
		code, err := findCode(c, name)
		if err != nil {
			return nil, err
		}
		hidden[code], labels, truth = true, append(labels, cmp.Or(c.Name(code), c.Text(code))), bypass(truth, code)
	}
	b := records.NewBuilder()
	b.About = c.About
	b.About.Caveats = append(slices.Clip(c.About.Caveats), "these causes were at work, and left out of the records on purpose: "+data.SomeOf(labels))
	if err := copyEvents(b, c, hidden); err != nil {
		return nil, err
	}
	for _, edge := range truth {
		b.Cause(records.Term{Kind: edge.Source.Kind, Code: c.Text(edge.Source)}, records.Term{Kind: edge.Target.Kind, Code: c.Text(edge.Target)}, edge.Strength)
	}
	out, err := b.Build()
	if err == nil && c.DDI != nil {
		out.DDI = c.DDI.Translate(&c.Vocab[data.Medication], &out.Vocab[data.Medication])
	}
	return out, err
}

// findCode takes a code or a name, after "diagnosis:" or the like where the kind is in doubt.
func findCode(c *data.Cohort, text string) (data.Code, error) {
	kinds, name := data.Kinds[:], strings.TrimSpace(text)
	if prefix, rest, found := strings.Cut(name, ":"); found {
		if kind, err := data.ParseKind(prefix); err == nil {
			kinds, name = []data.Kind{kind}, strings.TrimSpace(rest)
		}
	}
	var found []data.Code
	for _, kind := range kinds {
		matches, _ := records.MatchCodes(kind, []string{name}, c.Vocab[kind].Codes) // A doubtful spelling is no match.
		for i, code := range c.Vocab[kind].Codes {
			if code == matches[name] || name != "" && strings.EqualFold(name, c.Vocab[kind].Names[i]) {
				found = append(found, data.Code{Kind: kind, Index: int32(i)})
			}
		}
	}
	switch len(found) {
	case 0:
		return data.Code{}, fmt.Errorf("cannot hide %q, which no patient has: give a code or its whole name", text)
	case 1:
		return found[0], nil
	}
	return data.Code{}, fmt.Errorf("cannot hide %q, which is both a %s and a %s: write it like %[2]s:%[1]s", text, found[0].Kind, found[1].Kind)
}

// bypass takes a code out of a graph, and joins its causes to its effects.
func bypass(edges []data.TrueEdge, hidden data.Code) []data.TrueEdge {
	kept := slices.DeleteFunc(slices.Clone(edges), func(e data.TrueEdge) bool { return e.Source == hidden || e.Target == hidden })
	for _, in := range edges {
		if in.Target != hidden {
			continue
		}
		for _, out := range edges {
			if out.Source != hidden {
				continue
			}
			path := data.TrueEdge{Source: in.Source, Target: out.Target, Strength: in.Strength * out.Strength}
			if at := slices.IndexFunc(kept, func(e data.TrueEdge) bool { return e.Source == path.Source && e.Target == path.Target }); at < 0 {
				kept = append(kept, path)
			} else {
				kept[at].Strength = either(kept[at].Strength, path.Strength)
			}
		}
	}
	return kept
}

// either is the strength of two paths: a noisy OR if they pull the same way, and else their difference.
func either(x, y float64) float64 {
	if x*y > 0 {
		return x + y - math.Copysign(x*y, x)
	}
	return x + y
}

func copyEvents(b *records.Builder, c *data.Cohort, hidden map[data.Code]bool) (err error) {
	for _, kind := range data.Kinds {
		for i, name := range c.Vocab[kind].Names {
			if name != "" {
				b.Name(kind, c.Vocab[kind].Codes[i], name)
			}
		}
	}
	for _, patient := range c.Patients {
		if c.HasSplit {
			err = cmp.Or(err, b.Assign(patient.ID, patient.Split))
		}
		for _, v := range patient.Visits {
			for _, kind := range data.Kinds {
				for _, index := range v.Codes[kind] {
					if code := (data.Code{Kind: kind, Index: index}); !hidden[code] && err == nil {
						err = b.Add(records.Event{Patient: patient.ID, Visit: v.ID, Time: v.Time, Stratum: v.Stratum, Kind: kind, Code: c.Text(code)})
					}
				}
			}
		}
	}
	return err
}
