package importer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data"
	"causalmed/data/importer"
	"causalmed/data/internal/fixture"
)

func TestVisitsHaveAgeAndSex(t *testing.T) {
	const stays = "uniquepid,patientunitstayid,patienthealthsystemstayid,hospitaldischargeyear,hospitaladmitoffset,age,gender,hospitalid\n"
	const people = "person_id,gender_concept_id,gender_source_value,year_of_birth,month_of_birth,day_of_birth\n"
	for _, c := range []struct{ source, file, text, want string }{
		{"mimic4", "hosp/patients.csv", "subject_id,gender,anchor_age,anchor_year\n001,F,40,2148\n", "41 F, 42 F, "},
		{"mimic4", "hosp/patients.csv", "subject_id,gender,dob\n1,M,2100-06-01 00:00:00\n", "48 M, 50 M, "},
		{"mimic4", "hosp/patients.csv", "subject_id,gender,dob\n1,M,1849-01-01 00:00:00\n", "90 M, 90 M, "},
		{"mimic4", "hosp/patients.csv", "subject_id,gender,dob\n1,F,2149-12-01\n", " F, 0 F, "},
		{"eicu", "patient.csv", stays + "a,1,1,2014,0,> 89,Female,73\na,2,2,2015,0,,Female,74\n", "90 73 F,  74 F, "},
		{"omop", "PERSON.csv", people + "1,8532,1,1980,5,2\n", "38 F, 39 F, "},
		{"omop", "PERSON.csv", people + "1,0,male,1980,,\n", "39 M, 40 M, "},
		{"omop", "PERSON.csv", people + "1,0,2,1980,,\n", "39, 40, "},
	} {
		files := map[string]fixture.Files{"mimic4": mimicIV, "eicu": eICU, "omop": omopCDM}[c.source]
		cohort, got := importFiles(t, c.source, with(files, c.file, c.text)), ""
		for _, visit := range cohort.Patients[0].Visits {
			for column := range cohort.Columns {
				got += visit.Detail(column)
				if column < len(cohort.Columns)-1 {
					got += " "
				}
			}
			got += ", "
		}
		assert.Equal(t, c.want, got, c.text)
	}
}

var coded = with(with(mimicIV,
	"hosp/diagnoses_icd.csv", "subject_id,hadm_id,icd_code,icd_version\n1,10,K922,10\n1,10,K9299,10\n1,20,5789,9\n1,20,E9342,9\n1,20,428,9\n"),
	"hosp/d_icd_diagnoses.csv", "icd_code,icd_version,long_title\nK92,10,Digestive\nK921,10,Melena\n5789,9,Bleed\nZ21,10,HIV\nZ210,10,Other\n")

func above(cohort *data.Cohort, kind data.Kind, code string) string {
	return fmt.Sprint(cohort.Groups[kind].Above(code))
}

func TestICDPrefixesAreGroups(t *testing.T) {
	cohort := importFiles(t, "mimic4", coded)
	assert.Equal(t, "[{ICD10:K92 Digestive}]", above(cohort, data.Diagnosis, "ICD10:K922"))
	assert.Equal(t, "[{ICD10:K92 Digestive}]", above(cohort, data.Diagnosis, "ICD10:K921"), "a new patient may have it")
	assert.Equal(t, "[]", above(cohort, data.Diagnosis, "ICD10:Z210"))
	assert.Equal(t, "[{ICD9:578 Group 578, such as Bleed}]", above(cohort, data.Diagnosis, "ICD9:5789"))
	assert.Equal(t, "[{ICD9:E934 }]", above(cohort, data.Diagnosis, "ICD9:E9342"))
	assert.Equal(t, "[{ICD9:451 } {ICD9:45 }]", above(cohort, data.Procedure, "ICD9:4513"))
	assert.Equal(t, "[{ICD10:0DJ08Z } {ICD10:0DJ08 } {ICD10:0DJ0 } {ICD10:0DJ }]", above(cohort, data.Procedure, "ICD10:0DJ08ZZ"))

	source := with(omopCDM, "procedure_occurrence.csv", "visit_occurrence_id,procedure_concept_id\n1,400\n")
	source["CONCEPT.csv"] += "400\t\tICD9Proc\t45.13\n"
	cohort = importFiles(t, "omop", source)
	assert.Equal(t, "[{ICD9Proc:45.1 } {ICD9Proc:45 }]", above(cohort, data.Procedure, "ICD9Proc:45.13"))
	assert.Empty(t, cohort.Groups[data.Diagnosis])
}

func TestCCSJoinsTheVersions(t *testing.T) {
	const nine = "NOTE: A note.\n'ICD-9-CM CODE','CCS CATEGORY','CCS CATEGORY DESCRIPTION','ICD-9-CM CODE DESCRIPTION'\n"
	ccs := fixture.Files{
		"a.csv": nine + "'     ','0    ','No DX',\"NONE\"\n'5789 ','7    ','Bld',\"A, B\"\n'5780 ','7    ','Bld',\"\"\n'4280 ','8    ','Heart',\"\"\n'42821','8    ','Heart',\"\"\n",
		"b.csv": nine + "'4513','7   ','Endoscopy',\"\"\n'5789','9   ','Bladder',\"\"\n",
		"c.csv": "'ICD-10-CM CODE','CCS CATEGORY','ICD-10-CM CODE DESCRIPTION','CCS CATEGORY DESCRIPTION'\n" +
			"'K922','7',\"\",\"Bleeding, of the gut\"\n'K929','6',\"\",\"Other\"\n",
		"labels.csv": "CCS DIAGNOSIS CATEGORIES,LABELS\n7,Bleeding\n",
	}
	request := importer.Request{Source: "mimic4", Dir: coded.Write(t), Drugs: drugTables.Write(t), Groups: ccs.Write(t)}
	cohort := run(t, request)
	for _, code := range []string{"ICD9:5789", "ICD9:5780", "ICD10:K922"} {
		assert.Equal(t, "[{CCS:7 Bleeding, of the gut}]", above(cohort, data.Diagnosis, code))
	}
	assert.Equal(t, "[{CCS:7 Endoscopy}]", above(cohort, data.Procedure, "ICD9:4513"))
	assert.Equal(t, "[{CCS:8 Heart}]", above(cohort, data.Diagnosis, "ICD9:428"), "all the codes under it agree")
	assert.Equal(t, "[{ICD10:K929 } {CCS:6 Other}]", above(cohort, data.Diagnosis, "ICD10:K9299"), "it is newer than the table")
	assert.Contains(t, cohort.About.Funnel.Notes, "your tables of groups cover 5 of the 7 diagnoses and procedures")

	request.Source, request.Dir = "omop", omopCDM.Write(t)
	_, err := importer.Import(t.Context(), request)
	assert.ErrorContains(t, err, "has a group for none of the cohort's codes")
}

func TestAPlainTableOfGroups(t *testing.T) {
	groups := fixture.File(t, "mine.csv", "kind,code,group\ndiagnosis,ICD9:578.9,bleeding\ndiagnosis,bleeding,gut\n")
	cohort := run(t, importer.Request{Source: "mimic4", Dir: coded.Write(t), Drugs: drugTables.Write(t), Groups: groups})
	assert.Equal(t, "[{bleeding } {gut }]", above(cohort, data.Diagnosis, "ICD9:5789"))
	assert.Equal(t, "[]", above(cohort, data.Diagnosis, "ICD10:K922"))
}

func TestMinVisitsCountsTheVisitsThatAreLeft(t *testing.T) {
	source := with(mimicIV, "hosp/admissions.csv", mimicIV["hosp/admissions.csv"]+"2,40,2151-01-01\n")
	source["hosp/prescriptions.csv"] += "2,30,t,Heparin,22\n"
	cohort := run(t, importer.Request{Source: "mimic4", Dir: source.Write(t), Drugs: drugTables.Write(t), MinVisits: 2})
	require.Len(t, cohort.Patients, 1)
	assert.Equal(t, "1", cohort.Patients[0].ID)
	assert.Contains(t, importer.Report(cohort), "Keep patients with 2 or more visits")
}
