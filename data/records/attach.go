package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"causalmed/data"
)

// codeFinder matches the codes of side tables to those of the events.
type codeFinder struct {
	vocab *[data.NumKinds]data.Vocabulary
	// folded lists codes by their upper case.
	folded map[Term][]int32
}

func newCodeFinder(cohort *data.Cohort) codeFinder {
	finder := codeFinder{&cohort.Vocab, map[Term][]int32{}}
	for _, kind := range data.Kinds {
		for index, code := range cohort.Vocab[kind].Codes {
			key := Term{kind, strings.ToUpper(code)}
			finder.folded[key] = append(finder.folded[key], int32(index))
		}
	}
	return finder
}

// find takes the exact spelling, or else the only one that differs in letter case.
func (f codeFinder) find(term Term) (data.Code, bool) {
	if index, found := f.vocab[term.Kind].Find(term.Code); found {
		return data.Code{Kind: term.Kind, Index: index}, true
	}
	if matches := f.folded[Term{term.Kind, strings.ToUpper(term.Code)}]; len(matches) == 1 {
		return data.Code{Kind: term.Kind, Index: matches[0]}, true
	}
	return data.Code{}, false
}

func (b *Builder) attachTables(cohort *data.Cohort) {
	finder := newCodeFinder(cohort)
	b.attachNames(cohort, finder)
	b.attachInteractions(cohort, finder)
	b.attachTruth(cohort, finder)
}

func (b *Builder) attachNames(cohort *data.Cohort, finder codeFinder) {
	matched := false
	for term, name := range b.names {
		code, found := finder.find(term)
		if !found {
			continue
		}
		matched = true
		if _, hasOwn := b.names[Term{term.Kind, cohort.Text(code)}]; !hasOwn || term.Code == cohort.Text(code) {
			cohort.Vocab[code.Kind].Names[code.Index] = max(cohort.Name(code), name)
		}
	}
	if len(b.names) > 0 && !matched {
		b.notice("no code in the table of names matches a code of the events: spell them alike")
	}
}

func (b *Builder) attachInteractions(cohort *data.Cohort, finder codeFinder) {
	if len(b.interactions) == 0 {
		return
	}
	covered := make([]bool, len(cohort.Vocab[data.Medication].Codes))
	strangers := map[string]bool{}
	cover := func(drug string) (int32, bool) {
		code, found := finder.find(Term{data.Medication, drug})
		if found {
			covered[code.Index] = true
		}
		return code.Index, found
	}
	for drug := range b.covered {
		cover(drug)
	}
	var pairs []data.Interaction
	for drugs, description := range b.interactions {
		var at [2]int32
		var found [2]bool
		for i, drug := range drugs {
			if at[i], found[i] = cover(drug); !found[i] {
				strangers[drug] = true
			}
		}
		if found[0] && found[1] {
			pairs = append(pairs, data.Interaction{A: at[0], B: at[1], Description: description})
		}
	}
	if len(strangers) > 0 {
		b.notice("drugs in the DDI table that match no medication of the cohort, and whose pairs are ignored: %s",
			someOf(slices.Collect(maps.Keys(strangers))))
	}
	if table := data.NewDDITable(pairs, covered); len(table.Pairs) > 0 {
		cohort.DDI = table
	} else {
		b.notice(`no pair of the DDI table matches two medications of the cohort, so DDI figures read "no table": use the same drug codes in both`)
	}
}

func (b *Builder) attachTruth(cohort *data.Cohort, finder codeFinder) {
	for terms, strength := range b.truth {
		source, hasSource := finder.find(terms[0])
		target, hasTarget := finder.find(terms[1])
		if hasSource && hasTarget {
			cohort.Truth = append(cohort.Truth, data.TrueEdge{Source: source, Target: target, Strength: strength})
		}
	}
	slices.SortFunc(cohort.Truth, func(x, y data.TrueEdge) int {
		return cmp.Or(x.Source.Compare(y.Source), x.Target.Compare(y.Target), cmp.Compare(x.Strength, y.Strength))
	})
	b.About.Synthetic = b.About.Synthetic || len(b.truth) > 0
}

// someOf lists, quoted, the first few values in sorted order, and counts the rest.
func someOf(values []string) string {
	const shown = 5
	slices.Sort(values)
	quoted := make([]string, min(shown, len(values)))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%q", values[i])
	}
	list := strings.Join(quoted, ", ")
	if len(values) > shown {
		list += fmt.Sprintf(" and %d more", len(values)-shown)
	}
	return list
}
