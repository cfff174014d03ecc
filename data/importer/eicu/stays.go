package eicu

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"causalmed/data/ident"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// hospitalStay is all that eICU says of when a stay in hospital was.
type hospitalStay struct {
	id   string
	year float64
	// died is 1 if the patient did, and the ages are 0 if unknown.
	died, youngest, oldest float64
}

// unitStay places a stay in a unit within its stay in hospital.
type unitStay struct {
	hospital *hospitalStay
	// minutes run from admission to the hospital to admission to the unit.
	minutes, died float64
	// number counts the units of a hospital stay, and may be blank.
	number string
}

type stays map[*intake.Visit]unitStay

func readStays(in *intake.Intake) (stays, error) {
	units, hospitals := stays{}, map[[2]string]*hospitalStay{}
	columns := table.Required("uniquepid", "patientunitstayid", "patienthealthsystemstayid", "hospitaldischargeyear", "hospitaladmitoffset")
	for _, name := range []string{"unitvisitnumber", "age", "hospitaldischargestatus", "unitdischargestatus"} {
		columns = append(columns, table.Optional(name))
	}
	return units, in.Scan("patient", columns, func(row []string) error {
		year, yearErr := strconv.ParseFloat(row[3], 64)
		offset, offsetErr := strconv.ParseFloat(row[4], 64)
		if yearErr != nil || offsetErr != nil {
			return fmt.Errorf("hospitaldischargeyear (%q) and hospitaladmitoffset (%q) put stays in order, and must be plain numbers", row[3], row[4])
		}
		key := [2]string{ident.Key(row[0]), ident.Key(row[2])}
		if hospitals[key] == nil {
			hospitals[key] = &hospitalStay{id: key[1]}
		}
		h := hospitals[key]
		h.year, h.died = max(h.year, year), max(h.died, expired(row[7]), expired(row[8]))
		if age := parseAge(row[6]); age > 0 {
			h.youngest, h.oldest = min(cmp.Or(h.youngest, age), age), max(h.oldest, age)
		}
		visit, err := in.Admit(row[0], row[1], "")
		units[visit] = unitStay{h, -offset, expired(row[8]), ident.Key(row[5])}
		return err
	})
}

func expired(status string) float64 {
	if strings.EqualFold(status, "expired") {
		return 1
	}
	return 0
}

// parseAge reads "> 89" as 90, and a blank as 0.
func parseAge(text string) float64 {
	if strings.HasPrefix(text, ">") {
		return 90
	}
	age, _ := strconv.ParseFloat(text, 64)
	return age
}

// rank puts each patient's stays in order. Within a year, nothing follows a death and nobody gets younger.
func (s stays) rank(in *intake.Intake) {
	in.Rank(func(first, second *intake.Visit) int {
		x, y := s[first], s[second]
		g, h := x.hospital, y.hospital
		return cmp.Or(cmp.Compare(g.year, h.year), cmp.Compare(g.died, h.died), cmp.Compare(g.youngest, h.youngest), cmp.Compare(g.oldest, h.oldest),
			ident.Compare(g.id, h.id), cmp.Compare(x.minutes, y.minutes), cmp.Compare(x.died, y.died),
			ident.Compare(x.number, y.number), ident.Compare(first.ID, second.ID))
	})
	in.Note("eICU has no dates: where year, death and age do not order a patient's hospital stays, their ids do, which may not be the true order")
	previous, contradicted := map[string]*hospitalStay{}, map[string]bool{}
	for _, visit := range in.Visits() {
		before, now := previous[visit.Patient], s[visit].hospital
		if before != nil && before != now && (before.died > 0 || now.youngest > 0 && now.youngest < before.oldest) {
			contradicted[visit.Patient] = true
		}
		previous[visit.Patient] = now
	}
	if len(contradicted) > 0 {
		in.Note("some patients' years, ages and deaths contradict each other, so they get younger or have a stay after their death (%d of them)", len(contradicted))
	}
}
