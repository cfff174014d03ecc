package mimic

import (
	"strconv"
	"time"

	"causalmed/data/ident"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// readPatients takes MIMIC-III's date of birth, or MIMIC-IV's age in an anchor year. Both are shifted along with the admissions.
func readPatients(in *intake.Intake) error {
	people := intake.People{}
	columns := append(table.Required("subject_id"), table.Optional("gender"), table.Optional("dob"), table.Optional("anchor_year"), table.Optional("anchor_age"))
	err := in.ScanIfThere("patients", "visits have no age or sex", columns, func(row []string) error {
		person := intake.Person{Sex: row[1], Born: in.Day(row[2])}
		year, yearErr := strconv.Atoi(ident.Plain(row[3]))
		if age, ageErr := strconv.Atoi(ident.Plain(row[4])); yearErr == nil && ageErr == nil {
			person.Born = time.Date(year-age, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		return people.Add(row[0], person)
	})
	in.Describe(people)
	return err
}
