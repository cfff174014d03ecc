package metrics

import "slices"

// Column is one figure of a Summary, as tables show it.
type Column struct {
	// Key names it in JSON and CSV, Label for people, and Short where room is tight.
	Key, Label, Short string
	// NeedsDDI says that it means nothing for a cohort without an interaction table.
	NeedsDDI bool
	// Better is 1 if more is better, -1 if less is, and 0 if neither.
	Better float64
	// Decimals is how many digits after the point are worth printing.
	Decimals int

	field func(*Summary) *float64
}

// Columns lists every figure.
var Columns = []Column{
	{"jaccard", "Jaccard", "Jaccard", false, 1, 4, func(s *Summary) *float64 { return &s.Jaccard }},
	{"f1", "F1", "F1", false, 1, 4, func(s *Summary) *float64 { return &s.F1 }},
	{"prauc", "PRAUC", "PRAUC", false, 1, 4, func(s *Summary) *float64 { return &s.PRAUC }},
	{"precision", "Precision", "Precision", false, 1, 4, func(s *Summary) *float64 { return &s.Precision }},
	{"recall", "Recall", "Recall", false, 1, 4, func(s *Summary) *float64 { return &s.Recall }},
	{"avg_meds", "Drugs per visit", "Drugs", false, 0, 1, func(s *Summary) *float64 { return &s.AvgMeds }},
	{"ddi_rate", "DDI rate", "DDI rate", true, -1, 4, func(s *Summary) *float64 { return &s.DDIRate }},
	{"true_ddi_rate", "DDI rate, real prescriptions", "Real DDI", true, 0, 4, func(s *Summary) *float64 { return &s.TrueDDIRate }},
	{"ddi_coverage", "Pairs that the DDI table covers", "Covered", true, 0, 4, func(s *Summary) *float64 { return &s.DDICoverage }},
	{"ddi_rate_covered", "DDI rate, covered pairs", "Among those", true, -1, 4, func(s *Summary) *float64 { return &s.DDIRateCovered }},
}

// Of returns the column's figure.
func (c Column) Of(s Summary) float64 { return *c.field(&s) }

// Select returns the columns with the given keys, in that order. It panics on a key that there is not.
func Select(keys ...string) []Column {
	selected := make([]Column, len(keys))
	for i, key := range keys {
		selected[i] = Columns[slices.IndexFunc(Columns, func(c Column) bool { return c.Key == key })]
	}
	return selected
}
