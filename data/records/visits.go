package records

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
	"causalmed/data/safetext"
	"causalmed/data/table"
)

// The columns of visits.csv that are understood.
const (
	ageColumn = "age"
	sexColumn = "sex"
)

// maxAge refuses the ages of 300 with which MIMIC-III hides those over 89.
const maxAge = 130

var (
	ageForm      = regexp.MustCompile(`^(<=?|>=?|[≤≥[(])? ?(\d+(?:[.,]\d+)?)(?: ?(?:-|–|to|, ) ?(\d+(?:\.\d+)?))?[])+]? ?([a-z/]*)(?: old)?$`)
	ageInterval  = regexp.MustCompile(`^([[(]\d+),`)
	otherSex     = regexp.MustCompile(`(?i)^([oux]|other|unk.*|non.?binary)$`)
	unitsPerYear = map[string]float64{
		"": 1, "y": 1, "yo": 1, "y/o": 1, "yr": 1, "year": 1, "mo": 12, "month": 12, "wk": 365.25 / 7, "week": 365.25 / 7, "d": 365.25, "day": 365.25,
	}
)

func isUnknown(cell string) bool {
	return IsMissing(cell) || slices.Contains([]string{"", "?", "-", ".", "n/a", "unknown", "missing"}, strings.ToLower(cell))
}

// ParseAge reads an age in years. A range is its middle, "> 89" and "90+" are 90, and "<1" is 0.5.
func ParseAge(text string) (years float32, known bool, err error) {
	if age, isNumber := parseNumber(text); isNumber && age >= 0 && age <= maxAge {
		return float32(age), true, nil
	} else if isUnknown(text) {
		return 0, false, nil
	}
	if parts := ageForm.FindStringSubmatch(ageInterval.ReplaceAllString(strings.ToLower(text), "$1-")); parts != nil {
		age, isNumber := parseNumber(parts[2])
		switch upper, isRange := parseNumber(parts[3]); {
		case isRange:
			age = (age + upper) / 2
		case parts[1] == ">":
			age++
		case strings.ContainsAny(parts[1], "<≤"):
			age /= 2
		}
		if unit, found := unitsPerYear[strings.TrimSuffix(parts[4], "s")]; isNumber && found && age/unit <= maxAge {
			return float32(age / unit), true, nil
		}
	}
	return 0, false, fmt.Errorf("the age %q is not a number of years from 0 to %d: write it like 57, 90+ or 70-79, or leave it blank", text, maxAge)
}

// ParseSex reads F, female, M, male and the like. Other words are UnknownSex. Sources disagree about what numbers mean.
func ParseSex(text string) (data.Sex, error) {
	switch strings.ToLower(text) {
	case "f", "female", "w", "woman", "women", "girl":
		return data.Female, nil
	case "m", "male", "man", "men", "boy":
		return data.Male, nil
	}
	if _, isNumber := parseNumber(text); isNumber || strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return 0, fmt.Errorf("the sex %q could mean either: write F or M", text)
	}
	return data.UnknownSex, nil
}

// Describe records what else is known of a visit, as a column of visits.csv does.
// The columns "age" and "sex" are understood. A blank value says nothing.
func (b *Builder) Describe(visit data.VisitID, column, value string) error {
	value, err := standardDetail(column, value)
	if err != nil || value == "" {
		return err
	}
	at := slices.Index(b.columns, column)
	if at < 0 {
		if at = len(b.columns); at == data.MaxColumns {
			return errManyColumns
		}
		b.columns = append(b.columns, column)
	}
	values := b.details[visit]
	if len(values) <= at {
		values = append(values, make([]string, len(b.columns)-len(values))...)
		b.details[data.VisitID{Patient: strings.Clone(visit.Patient), Visit: strings.Clone(visit.Visit)}] = values
	}
	return setDetail(&values[at], b.kept(value), visit, column)
}

var errManyColumns = fmt.Errorf("there are more than %d columns about visits, which is the limit: keep those that you select by", data.MaxColumns)

func standardDetail(column, value string) (string, error) {
	switch {
	case len(value) > data.MaxLabelBytes:
		return "", fmt.Errorf("the %s is longer than %d bytes, which is the limit: remove that column", column, data.MaxLabelBytes)
	case IsMissing(value):
		return "", nil
	case column == ageColumn:
		if _, known, err := ParseAge(value); !known {
			return "", err
		}
	case column == sexColumn:
		sex, err := ParseSex(value)
		return cmp.Or(sex.String(), value), err
	}
	return value, nil
}

func setDetail(old *string, value string, visit data.VisitID, column string) error {
	if *old != "" && *old != value {
		return fmt.Errorf("visit %q of patient %q has two values of %s, %q and %q: give each visit one row", visit.Visit, visit.Patient, column, min(*old, value), max(*old, value))
	}
	*old = value
	return nil
}

// kept returns one copy of a text for all its uses, which does not hold on to the row that it was cut from.
func (b *Builder) kept(text string) string {
	if kept, found := b.texts[text]; found {
		return kept
	}
	text = strings.Clone(text)
	b.texts[text] = text
	return text
}

func (b *Builder) readVisits(path string) error {
	columns := table.Required("patient", "visit")
	header, err := table.Header(path, columns)
	if err != nil {
		return err
	}
	var names []string
	hasSex := slices.ContainsFunc(header, func(name string) bool { return table.Key(name) == sexColumn })
	for _, name := range header {
		key := table.Key(name)
		if key == "" || key == "patient" || key == "visit" {
			continue
		}
		columns = append(columns, table.Optional(name))
		switch {
		case key == ageColumn || key == sexColumn:
			name = key
		case key == "gender" && !hasSex:
			name = sexColumn
		}
		names = append(names, safetext.FromCell(name))
	}
	if len(names) > data.MaxColumns {
		return fmt.Errorf("%s: %w", path, errManyColumns)
	}
	b.details = make(map[data.VisitID][]string, b.cohort.Visits())
	return scan(path, columns, func(row []string) error {
		visit, err := visitID(row)
		for i := 0; i < len(names) && err == nil; i++ {
			err = b.Describe(visit, names[i], row[2+i])
		}
		return err
	})
}

// visitID reads the patient and the visit that a row starts with.
func visitID(row []string) (data.VisitID, error) {
	if row[0] == "" || row[1] == "" {
		return data.VisitID{}, errors.New("the patient or the visit is blank: fill both in on every row")
	}
	return data.VisitID{Patient: row[0], Visit: row[1]}, cmp.Or(ident.CheckIntact("patient", row[0]), ident.CheckIntact("visit", row[1]))
}

// eachVisit calls attach for each entry of a table that is about a visit of the cohort, and counts those visits. It uses the entries up.
func eachVisit[T any](cohort *data.Cohort, entries map[data.VisitID]T, attach func(data.VisitID, *data.Visit, T) error) (matched int, err error) {
	// Most ids are spelled as in the events.
	for _, patient := range cohort.Patients {
		for v := 0; v < len(patient.Visits) && len(entries) > 0; v++ {
			id := data.VisitID{Patient: patient.ID, Visit: patient.Visits[v].ID}
			if entry, found := entries[id]; found {
				if err := attach(id, &patient.Visits[v], entry); err != nil {
					return 0, err
				}
				delete(entries, id)
				matched++
			}
		}
	}
	if len(entries) == 0 {
		return matched, nil
	}
	patients := patientIndex(cohort)
	var visits *ident.Index
	last := -1
	for _, id := range slices.SortedFunc(maps.Keys(entries), func(x, y data.VisitID) int {
		return cmp.Or(cmp.Compare(x.Patient, y.Patient), cmp.Compare(x.Visit, y.Visit))
	}) {
		p, err := patients.Find(id.Patient)
		if err != nil {
			return 0, err
		} else if p < 0 {
			continue
		}
		patient := &cohort.Patients[p]
		if p != last {
			last, visits = p, ident.NewIndex(patient.Visits, func(v data.Visit) string { return v.ID })
		}
		v, err := visits.Find(id.Visit)
		if v >= 0 {
			matched, err = matched+1, attach(id, &patient.Visits[v], entries[id])
		}
		if err != nil {
			return 0, err
		}
	}
	return matched, nil
}

func (b *Builder) attachDetails(cohort *data.Cohort) error {
	columns := slices.Sorted(slices.Values(b.columns))
	moved := make([]int, len(columns))
	for i, column := range b.columns {
		moved[i] = slices.Index(columns, column)
	}
	var unread []string
	matched, err := eachVisit(cohort, b.details, func(id data.VisitID, visit *data.Visit, values []string) error {
		if visit.Details == nil {
			visit.Details = make([]string, len(columns))
		}
		for i, value := range values {
			if value == "" {
				continue
			}
			if err := setDetail(&visit.Details[moved[i]], value, id, b.columns[i]); err != nil {
				return err
			}
			switch b.columns[i] { // Describe has checked them.
			case ageColumn:
				visit.Age, visit.HasAge, _ = ParseAge(value)
			case sexColumn:
				if visit.Sex, _ = ParseSex(value); visit.Sex == data.UnknownSex && !isUnknown(value) && !otherSex.MatchString(value) {
					unread = append(unread, value)
				}
			}
		}
		return nil
	})
	if len(unread) > 0 {
		b.About.Notice("sex is read as F, female, M or male, so these count as unknown: %s", data.SomeOf(unread))
	}
	switch {
	case err != nil:
		return fmt.Errorf("in the table of visits, %w", err)
	case matched > 0:
		cohort.Columns = columns
	case len(b.details) > 0:
		b.About.Notice("no row of the table of visits is about a visit of the events: use the same patient and visit ids in both")
	}
	return nil
}

func (c written) visitRows(emit func(...string) bool) {
	emit(append([]string{"patient", "visit"}, c.Columns...)...)
	for _, patient := range c.Patients {
		for _, visit := range patient.Visits {
			if visit.Details != nil {
				emit(append([]string{patient.ID, visit.ID}, visit.Details...)...)
			}
		}
	}
}
