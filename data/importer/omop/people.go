package omop

import (
	"cmp"
	"strconv"
	"time"

	"causalmed/data/ident"
	"causalmed/data/importer/intake"
	"causalmed/data/records"
	"causalmed/data/table"
)

// sexes are OMOP's standard concepts.
var sexes = map[string]string{"8507": "M", "8532": "F"}

func readPeople(in *intake.Intake) error {
	people, columns := intake.People{}, table.Required("person_id")
	for _, name := range []string{"gender_concept_id", "gender_source_value", "year_of_birth", "month_of_birth", "day_of_birth"} {
		columns = append(columns, table.Optional(name))
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(ident.Plain(text))
		return max(n, 1) // The first of January of the year 1 is the zero time.
	}
	err := in.ScanIfThere("person", "visits have no age or sex", columns, func(row []string) error {
		sourceSex, _ := records.ParseSex(row[2]) // A site's own numbers say nothing.
		return people.Add(row[0], intake.Person{
			Sex:  cmp.Or(sexes[ident.Key(row[1])], sourceSex.String()),
			Born: time.Date(number(row[3]), time.Month(number(row[4])), number(row[5]), 0, 0, 0, 0, time.UTC),
		})
	})
	in.Describe(people)
	return err
}
