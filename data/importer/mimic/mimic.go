// Package mimic imports MIMIC-III and MIMIC-IV, by default or as the paper's authors did.
package mimic

import (
	"causalmed/data"
	"causalmed/data/importer/intake"
	"causalmed/data/table"
)

// Release is MIMIC-III or MIMIC-IV.
type Release struct {
	// codeColumns are the ICD code and, where there are two, its version.
	codeColumns []string
	// padded are the columns of prescriptions, besides the ids and the NDC, that the authors keep.
	padded []string
	// topProcedures is how many procedures the authors keep, or 0 for all.
	topProcedures int
}

// The releases.
var (
	III = Release{codeColumns: []string{"icd9_code"}, padded: []string{"startdate", "icustay_id"}}
	IV  = Release{codeColumns: []string{"icd_code", "icd_version"}, padded: []string{"starttime"}, topProcedures: 1500}
)

// CodeColumn is the column of diagnoses_icd that tells this release from the other.
func (r Release) CodeColumn() string { return r.codeColumns[0] }

// Import keeps every admission that has a diagnosis and a mapped drug.
func (r Release) Import(in *intake.Intake) error {
	if !in.Drugs.MapsNDC() && len(in.Drugs.Own)+len(in.Drugs.MIMICNames) == 0 {
		return in.MissingDrugTables("ndc2RXCUI.txt with RXCUI2atc4.csv, or a source,code table", intake.FetchRemedy)
	}
	err := in.Scan("admissions", table.Required("subject_id", "hadm_id", "admittime"), func(row []string) error {
		_, err := in.Admit(row[0], row[1], row[2])
		return err
	})
	if err != nil {
		return err
	}
	if err := r.readCodes(in, false); err != nil {
		return err
	}
	columns := append(table.Required("hadm_id", "ndc", "drug"), table.Optional("route"), table.Optional("subject_id"))
	err = in.Scan("prescriptions", columns, func(row []string) error {
		return in.Record(row[4], row[0], data.Medication, intake.Label{Code: row[1], Name: row[2], Route: row[3]})
	})
	if err != nil {
		return err
	}
	in.StepRead("Drop rows with no code or no known admission")
	own := in.OwnTable()
	byNDC := intake.Way{Name: "by NDC", Offer: func(l intake.Label) []string { return in.Drugs.ByNDC(l.Code) }}
	// Many rows have an NDC that is blank, 0 or newer than the table.
	in.MapDrugs(own, byNDC, in.Namesakes(own), in.Namesakes(byNDC), in.TableOfNames(), in.Relatives(byNDC))
	in.Step("Map prescriptions to drug classes")
	in.KeepTreated()
	in.StratifyByVersion()
	in.Scatter()
	in.BareICD = "9"
	return readPatients(in)
}
