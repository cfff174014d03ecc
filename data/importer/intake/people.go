package intake

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"causalmed/data/ident"
	"causalmed/data/records"
)

// Person is what a source's table of patients says.
type Person struct {
	Sex string
	// Born is zero if unknown. Where only the year is, it is the first of January.
	Born time.Time
}

// People lists patients by ident.Key.
type People map[string]Person

// Add refuses a second row that says something else of a patient.
func (p People) Add(id string, person Person) error {
	if known, seen := p[ident.Key(id)]; seen && (known.Sex != person.Sex || !known.Born.Equal(person.Born)) {
		return fmt.Errorf("patient %q has two rows that disagree: keep one", id)
	}
	_, err := records.ParseSex(person.Sex)
	p[ident.Key(id)] = person
	return cmp.Or(err, ident.CheckIntact("patient", id))
}

// hiddenAge stands for the ages over 89, which MIMIC-III hides by moving a birth back 300 years.
const hiddenAge = 90

var fullYear = regexp.MustCompile(`\d{4}`)

// Day is Date for an age: a date that may be either of two counts as the first day of its year.
func (in *Intake) Day(text string) time.Time {
	when, ok := in.Date(text)
	if !ok {
		when, _ = time.Parse("2006", fullYear.FindString(text))
	}
	return when
}

// Describe gives each visit its patient's sex, and age in whole years.
func (in *Intake) Describe(people People) {
	if len(people) == 0 {
		return
	}
	ageless := 0
	for _, v := range in.visits {
		person, now := people[ident.Key(v.Patient)], in.Day(v.Time)
		age := now.Year() - person.Born.Year()
		if now.Month() < person.Born.Month() || now.Month() == person.Born.Month() && now.Day() < person.Born.Day() {
			age--
		}
		switch v.Sex = person.Sex; {
		case !now.IsZero() && age >= 0 && age <= 125:
			v.Age = strconv.Itoa(age)
		case age >= 290 && age <= 320:
			v.Age = strconv.Itoa(hiddenAge)
		default:
			ageless++
		}
	}
	if ageless > 0 {
		in.Caveat("visits whose patient has no birth date, or an impossible one, have no age (%d of them)", ageless)
	}
}
