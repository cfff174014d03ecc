package meds

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"causalmed/data"
	"causalmed/data/ident"
	"causalmed/data/importer/intake"
)

type subject struct {
	intake.Person
	id         string
	stays      []stay
	discharges []time.Time
	// hasIDs says that the data set gives each of the stays an id.
	hasIDs bool
}

// stay has no end if it has no discharge.
type stay struct {
	id         string
	start, end time.Time
}

const day = 24 * time.Hour

// admit pairs admissions with discharges, and makes a visit of each.
func (s *subject) admit(in *intake.Intake) error {
	slices.SortFunc(s.stays, func(x, y stay) int { return cmp.Or(x.start.Compare(y.start), cmp.Compare(x.id, y.id)) })
	slices.SortFunc(s.discharges, time.Time.Compare)
	s.stays = slices.CompactFunc(s.stays, func(x, y stay) bool { return x.id == y.id && x.start.Equal(y.start) })
	s.discharges = slices.CompactFunc(s.discharges, time.Time.Equal)
	s.hasIDs = !slices.ContainsFunc(s.stays, func(st stay) bool { return st.id == "" })
	next := 0
	for i := range s.stays {
		st := &s.stays[i]
		// Stays can overlap, and a death can be dated before the hour of admission. With a discharge missing, only the gaps tell.
		for next < len(s.discharges) && s.discharges[next].Before(st.start.Add(-day)) {
			next++
		}
		enough := len(s.discharges)-next >= len(s.stays)-i
		if next < len(s.discharges) && (enough || i+1 == len(s.stays) || !s.discharges[next].After(s.stays[i+1].start)) {
			st.end, next = s.discharges[next], next+1
		}
		if !s.hasIDs {
			st.id = fmt.Sprintf("%s-%d", ident.Plain(s.id), i+1)
		}
		if _, err := in.Admit(s.id, st.id, st.start.Format(time.DateTime)); err != nil {
			return err
		}
	}
	return nil
}

// stayAt returns the id of the stay that an event belongs to, or "".
func (s *subject) stayAt(when time.Time, kind data.Kind) string {
	next := sort.Search(len(s.stays), func(i int) bool { return s.stays[i].start.After(when) })
	near := s.stays[max(0, next-2):min(next+1, len(s.stays))]
	for _, belongs := range []func(stay) bool{
		// Diagnoses are coded at discharge, which may be the moment of the next admission.
		func(st stay) bool { return kind == data.Diagnosis && st.end.Equal(when) },
		func(st stay) bool { return !when.Before(st.start) && !when.After(st.end) },
		// Treatment starts in the emergency room, and a procedure may have only a date.
		func(st stay) bool { return when.Before(st.start) && st.start.Sub(when) <= day },
		func(st stay) bool { return kind != data.Medication && when.Truncate(day).Equal(st.end.Truncate(day)) },
		func(st stay) bool { return st.end.IsZero() && next > 0 && st.id == s.stays[next-1].id },
	} {
		for _, st := range slices.Backward(near) {
			if !when.IsZero() && belongs(st) {
				return st.id
			}
		}
	}
	return ""
}
