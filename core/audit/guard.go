package audit

import (
	"regexp"
	"slices"
)

// leastPatients is the fewest patients, but for none, of whom a page may tell.
const leastPatients = 11

// guard decides what a page that leaves the building may say. A nil guard allows everything.
type guard struct{}

// counts reports whether a figure may be given for some visits.
func (g *guard) counts(some visits) bool { return g.crosses(some) }

// crosses reports whether figures may be given for some traits. They tell by subtraction
// of every cell of the traits' cross table, so each cell must be empty or large.
func (g *guard) crosses(all visits, traits ...trait) bool {
	if g == nil {
		return true
	}
	type cell struct{ patients, last int }
	cells, large := make([]cell, 1<<len(traits)), 0
	for i := 0; i < len(all) && large < len(cells); i++ {
		at := 0
		for bit, has := range traits {
			if has(all[i]) {
				at |= 1 << bit
			}
		}
		if c, patient := &cells[at], all[i].Query.Patient; c.patients == 0 || c.last != patient {
			if *c = (cell{c.patients + 1, patient}); c.patients == leastPatients {
				large++
			}
		}
	}
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.patients > 0 && c.patients < leastPatients })
}

// names reports whether a value from visits.csv may be spelled out.
func (g *guard) names(value string, patients int) bool {
	return g == nil || patients >= leastPatients && g.scrub(value) == value
}

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

// telling matches what looks like a day, a time or a path.
var telling = regexp.MustCompile(`(?i)\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\S*|(19|2\d)\d\d[01]\d[0-3]\d\S*|\d\d?:\d\d\S*` +
	`|\d\d?[ -]?` + month + `[ ,-]*\d{2,4}|` + month + ` \d\d?,? \d{4}` +
	`|(^|\s)(~|\.{0,2}|[a-z]:)[/\\]\S+|\S+[/\\]\S+[/\\]\S+`)

// scrub takes days and paths out of text that a user wrote.
func (g *guard) scrub(text string) string {
	if g == nil {
		return text
	}
	return telling.ReplaceAllString(text, "…")
}
