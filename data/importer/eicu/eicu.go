// Package eicu imports the eICU Collaborative Research Database. A visit is a unit stay.
package eicu

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"causalmed/data"
	"causalmed/data/importer/intake"
	"causalmed/data/records"
	"causalmed/data/table"
)

// Import keeps every unit stay that has a coded diagnosis and a mapped drug.
func Import(in *intake.Intake) error {
	if !in.Drugs.MapsEICU() {
		return in.MissingDrugTables("drugname-atc3.csv, hicl-atc3.csv or a source,code table",
			"eICU has no NDC, so write a source,code table from its drug names or HICL numbers to classes, and name it with --drugs")
	}
	stays, err := readStays(in)
	if err != nil {
		return err
	}
	if err := readEvents(in); err != nil {
		return err
	}
	in.StepRead("Drop uncoded diagnoses and cancelled orders")
	in.Recode(data.Procedure, procedure)
	in.Step("Drop treatments that may name a drug")
	in.MapDrugs(in.OwnTable(),
		intake.Way{Name: "by name", Class: func(l intake.Label) string { return in.Drugs.ByEICUName(l.Name) }},
		intake.Way{Name: "by HICL number", Class: func(l intake.Label) string { return in.Drugs.ByHICL(l.Code) }})
	in.Step("Map orders to drug classes")
	in.KeepTreated()
	in.Rank(func(x, y *intake.Visit) int {
		return cmp.Or(stays[x.ID].compare(stays[y.ID]), records.CompareIDs(x.ID, y.ID))
	})
	in.Note("eICU has no dates: a patient's hospital stays in one year are put in order of their ids, which may not be the true order")
	in.Scatter()
	return nil
}

// stay is all that eICU says of when a unit stay was.
type stay struct {
	year         float64
	hospitalStay string
	// minutes run from admission to the hospital to admission to the unit.
	minutes float64
	// number counts the units of a hospital stay, and may be blank.
	number string
}

func (s stay) compare(other stay) int {
	return cmp.Or(cmp.Compare(s.year, other.year), records.CompareIDs(s.hospitalStay, other.hospitalStay),
		cmp.Compare(s.minutes, other.minutes), records.CompareIDs(s.number, other.number))
}

func readStays(in *intake.Intake) (map[string]stay, error) {
	stays := map[string]stay{}
	columns := table.Required("uniquepid", "patientunitstayid", "patienthealthsystemstayid", "hospitaldischargeyear", "hospitaladmitoffset")
	return stays, in.Scan("patient", append(columns, table.Optional("unitvisitnumber")), func(row []string) error {
		year, yearErr := strconv.ParseFloat(row[3], 64)
		offset, offsetErr := strconv.ParseFloat(row[4], 64)
		if yearErr != nil || offsetErr != nil {
			return fmt.Errorf("hospitaldischargeyear (%q) and hospitaladmitoffset (%q) put stays in order, and must be plain numbers", row[3], row[4])
		}
		stays[intake.ID(row[1])] = stay{year, intake.ID(row[2]), -offset, intake.ID(row[5])}
		return in.Admit(row[0], row[1], "")
	})
}

func readEvents(in *intake.Intake) error {
	err := in.Scan("diagnosis", table.Required("patientunitstayid", "icd9code", "diagnosisstring"), func(row []string) error {
		in.Record(row[0], data.Diagnosis, diagnoses(row[1], row[2])...)
		return nil
	})
	if err != nil {
		return err
	}
	err = in.ScanIfThere("treatment", "visits have no procedures", table.Required("patientunitstayid", "treatmentstring"), func(row []string) error {
		in.Record(row[0], data.Procedure, intake.Label{Code: row[1]})
		return nil
	})
	if err != nil {
		return err
	}
	return in.Scan("medication", table.Required("patientunitstayid", "drughiclseqno", "drugname", "drugordercancelled"), func(row []string) error {
		if cancelled, _ := strconv.ParseBool(row[3]); cancelled || strings.EqualFold(row[3], "yes") {
			in.Record(row[0], data.Medication)
		} else {
			in.Record(row[0], data.Medication, intake.Label{Code: row[1], Name: row[2]})
		}
		return nil
	})
}

// icd9 tells the versions apart: an ICD-9 E code has three digits before its dot, and an ICD-10 one has two.
var icd9 = regexp.MustCompile(`^(\d|V\d|E\d{3})`)

// diagnoses reads a list such as "401.9, I10", which gives one problem in both
// versions. It takes the ICD-9 codes, and the ICD-10 ones only if there is none.
func diagnoses(codes, path string) []intake.Label {
	levels := strings.Split(path, "|")
	name := strings.Join(levels[min(2, len(levels)-1):], ", ")
	var nine, ten []intake.Label
	for code := range strings.SplitSeq(strings.ToUpper(codes), ",") {
		code = strings.TrimSpace(code)
		switch bare := strings.ReplaceAll(code, ".", ""); {
		case bare == "":
		case icd9.MatchString(code):
			nine = append(nine, intake.Label{Code: "ICD9:" + bare, Name: name})
		default:
			ten = append(ten, intake.Label{Code: "ICD10:" + bare, Name: name})
		}
	}
	if len(nine) > 0 {
		return nine
	}
	return ten
}
