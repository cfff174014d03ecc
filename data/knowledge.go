package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Rule is what the user knows of the edge or link from Source to Target. It says nothing of the reverse.
type Rule struct {
	Source, Target Code
	// Require is false for a rule that forbids.
	Require bool
}

// Word is "require" or "forbid".
func (r Rule) Word() string {
	if r.Require {
		return "require"
	}
	return "forbid"
}

func (r Rule) compareEnds(other Rule) int {
	return cmp.Or(r.Source.Compare(other.Source), r.Target.Compare(other.Target))
}

// SortRules sorts rules in place, and returns them without repeats.
func SortRules(rules []Rule) []Rule {
	slices.SortFunc(rules, func(x, y Rule) int { return cmp.Or(x.compareEnds(y), cmp.Compare(x.Word(), y.Word())) })
	return slices.Compact(rules)
}

// Overrules reports whether an older rule must give way: it says the opposite, or requires the reverse.
func (r Rule) Overrules(old Rule) bool {
	return r.compareEnds(old) == 0 && r.Require != old.Require ||
		r.Require && old.Require && r.Source == old.Target && r.Target == old.Source
}

// Amend returns the rules with the edits added in turn, less those that an edit overrules.
func Amend(rules []Rule, edits ...Rule) []Rule {
	rules = slices.Clone(rules)
	for _, edit := range edits {
		rules = append(slices.DeleteFunc(rules, edit.Overrules), edit)
	}
	return SortRules(rules)
}

// CheckRules refuses rules that no graph can follow.
func (c *Cohort) CheckRules(rules []Rule) error {
	rules = SortRules(slices.Clone(rules))
	required := map[Code][]Code{}
	for i, rule := range rules {
		switch {
		case rule.Source == rule.Target:
			return fmt.Errorf("a rule joins %s to itself: remove it", c.quote(rule.Source))
		case i > 0 && rule.compareEnds(rules[i-1]) == 0:
			return fmt.Errorf("the rules contradict each other: %s → %s is both required and forbidden", c.quote(rule.Source), c.quote(rule.Target))
		case rule.Require && rule.Target.Kind == Context:
			return fmt.Errorf("a rule requires %s → %s, but nothing causes age or sex: reverse it", c.quote(rule.Source), c.quote(rule.Target))
		case rule.Require:
			required[rule.Source] = append(required[rule.Source], rule.Target)
		}
	}
	search := cycleSearch{next: required, state: map[Code]visitState{}}
	for _, rule := range rules {
		if cycle := search.from(rule.Source); cycle != nil {
			steps := make([]string, len(cycle))
			for i, code := range cycle {
				steps[i] = c.quote(code)
			}
			return fmt.Errorf("the required edges form a cycle, %.1000s: remove or reverse one", strings.Join(steps, " → "))
		}
	}
	return nil
}

func (c *Cohort) quote(code Code) string {
	if name := c.Name(code); name != "" && code.Kind != Context {
		return fmt.Sprintf("%q (%s)", name, c.Text(code))
	}
	return fmt.Sprintf("%q", c.Text(code))
}

type visitState uint8

const (
	unvisited visitState = iota
	onPath
	finished
)

// cycleSearch is a depth-first search.
type cycleSearch struct {
	next  map[Code][]Code
	state map[Code]visitState
	path  []Code
}

// from returns a cycle that can be reached from a code, with its first code again at its end.
func (s *cycleSearch) from(code Code) []Code {
	switch s.state[code] {
	case onPath:
		return append(s.path[slices.Index(s.path, code):], code)
	case unvisited:
		s.state[code], s.path = onPath, append(s.path, code)
		for _, next := range s.next[code] {
			if cycle := s.from(next); cycle != nil {
				return cycle
			}
		}
		s.state[code], s.path = finished, s.path[:len(s.path)-1]
	case finished:
	}
	return nil
}
