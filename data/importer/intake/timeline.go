package intake

import (
	"fmt"
	"slices"
	"time"

	"causalmed/data/ident"
)

// span is when a visit was. Its times are read only when a row needs them.
type span struct {
	visit      *Visit
	until      string
	start, end time.Time
}

// Until says when a visit ended, which may be blank, so that VisitOn can find it.
func (in *Intake) Until(v *Visit, end string) {
	patient := ident.Key(v.Patient)
	in.spans[patient] = append(in.spans[patient], &span{visit: v, until: end})
}

// VisitOn is for a row that names no visit. It returns the id of the patient's visit that covers
// the day or, of several, the moment. That is blank if there is none, or more than one.
func (in *Intake) VisitOn(patient, moment string) (string, error) {
	if moment == "" {
		return "", nil
	}
	when, unclear := in.clearDate(moment)
	var found []*span
	for _, s := range in.spans[ident.Key(patient)] {
		if s.start.IsZero() && s.visit.Time != "" && unclear == nil {
			if s.start, unclear = in.clearDate(s.visit.Time); unclear == nil && s.until != "" {
				s.end, unclear = in.clearDate(s.until)
			}
			if s.end.Before(s.start) {
				s.end = s.start
			}
		}
		// 01/02/2020 may be either of two days, and still equals itself.
		covers := s.visit.Time == moment || unclear == nil && dayOf(s.start) <= dayOf(when) && dayOf(when) <= dayOf(s.end)
		if covers && !slices.ContainsFunc(found, func(other *span) bool { return other.visit == s.visit }) {
			found = append(found, s)
		}
	}
	if len(found) > 1 && !isMidnight(when) {
		found = slices.DeleteFunc(found, func(s *span) bool { return when.Before(s.start) || when.After(s.end) && !isMidnight(s.end) })
	}
	if len(found) != 1 {
		return "", unclear
	}
	in.joined++
	return found[0].visit.ID, nil
}

func (in *Intake) clearDate(text string) (time.Time, error) {
	when, ok := in.Date(text)
	if !ok {
		return when, fmt.Errorf("a row that names no visit is placed by its date, but %q is no date, or may be either of two: write dates like 2024-01-31", text)
	}
	return when, nil
}

// isMidnight marks a time that is only a date.
func isMidnight(t time.Time) bool { return t.Hour()+t.Minute()+t.Second() == 0 }

func dayOf(t time.Time) int { return 366*t.Year() + t.YearDay() }
