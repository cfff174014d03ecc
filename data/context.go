package data

// Context is the kind of age and sex. They can be causes in a graph and terms of an adjustment set,
// but no vocabulary has them and no network reads them, so Kinds leaves Context out.
const Context Kind = NumKinds

// The codes of the Context kind.
var (
	AgeCode = Code{Context, 0}
	SexCode = Code{Context, 1}
)

// contextVocabulary spells them as the columns of visits.csv do.
var contextVocabulary = Vocabulary{Codes: []string{"age", "sex"}, Names: []string{"Age", "Sex"}, Known: 2}

// Sex is as recorded. Any value but female or male is UnknownSex.
type Sex uint8

// The values of Sex.
const (
	UnknownSex Sex = iota
	Female
	Male
)

// String is F, M or nothing.
func (s Sex) String() string { return [...]string{"", "F", "M"}[s] }

// Knows reports whether the visit has a value for AgeCode or SexCode.
func (v *Visit) Knows(context Code) bool {
	return context == AgeCode && v.HasAge || context == SexCode && v.Sex != UnknownSex
}

// Knows reports whether any visit has a value for AgeCode or SexCode.
func (c *Cohort) Knows(context Code) bool {
	return c.anyVisit(func(v *Visit) bool { return v.Knows(context) })
}

// Detail returns the visit's value in one of the cohort's Columns, which may be empty.
func (v *Visit) Detail(column int) string {
	if column >= len(v.Details) {
		return ""
	}
	return v.Details[column]
}
