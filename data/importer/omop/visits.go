package omop

import (
	"cmp"
	"slices"
	"time"

	"causalmed/data/ident"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// visits finds a person's visit by its dates, for the rows that have no visit id.
type visits struct {
	in       *intake.Intake
	byPerson map[string][]*span
	// hasZero says that 0 is a visit's id, though it mostly stands for none.
	hasZero bool
}

// span is when a visit was. Its times are read only when a row needs them.
type span struct {
	visit       *intake.Visit
	until       string
	start, end  time.Time
	read, dated bool
}

func readVisits(in *intake.Intake) (*visits, error) {
	v := &visits{in: in, byPerson: map[string][]*span{}}
	columns := append(table.Required("person_id", "visit_occurrence_id", "visit_start_date"),
		table.Optional("visit_start_datetime"), table.Optional("visit_end_date"), table.Optional("visit_end_datetime"))
	return v, in.Scan("visit_occurrence", columns, func(row []string) error {
		visit, err := in.Admit(row[0], row[1], cmp.Or(row[3], row[2]))
		if err == nil {
			person := ident.Key(visit.Patient)
			v.byPerson[person] = append(v.byPerson[person], &span{visit: visit, until: cmp.Or(row[5], row[4])})
			v.hasZero = v.hasZero || visit.ID == noConcept
		}
		return err
	})
}

// on returns the id of the person's visit that covers a day or, of several, the moment. It is blank if that leaves none or many.
func (v *visits) on(person, day, moment string) string {
	text := cmp.Or(moment, day)
	when, dated := v.in.Date(text)
	var found []*span
	for _, s := range v.byPerson[ident.Key(person)] {
		if !s.read {
			s.start, s.dated = v.in.Date(s.visit.Time)
			if s.end, _ = v.in.Date(s.until); s.end.Before(s.start) {
				s.end = s.start
			}
			s.read = true
		}
		// 01/02/2020 may be either of two days, and still equals itself.
		covers := text != "" && s.visit.Time == text || dated && s.dated && dayOf(s.start) <= dayOf(when) && dayOf(when) <= dayOf(s.end)
		if covers && !slices.ContainsFunc(found, func(other *span) bool { return other.visit == s.visit }) {
			found = append(found, s)
		}
	}
	if len(found) > 1 && !isMidnight(when) {
		found = slices.DeleteFunc(found, func(s *span) bool { return when.Before(s.start) || when.After(s.end) && !isMidnight(s.end) })
	}
	if len(found) != 1 {
		return ""
	}
	return found[0].visit.ID
}

// isMidnight marks a time that is only a date.
func isMidnight(t time.Time) bool { return t.Hour()+t.Minute()+t.Second() == 0 }

func dayOf(t time.Time) int { return 366*t.Year() + t.YearDay() }
