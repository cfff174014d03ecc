package importer_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data"
	"causalmed/data/importer"
	"causalmed/data/importer/internal/sample"
	"causalmed/data/internal/fixture"
	"causalmed/data/records"
)

func TestMEDSRowsFindTheirAdmission(t *testing.T) {
	cohort := importFiles(t, "meds", fixture.Files{
		"data/train/0.parquet": sample.MEDS(t,
			"1,,GENDER//F", "1,1950-06-01 00:00,MEDS_BIRTH",
			"1,2020-01-01 00:00,PROCEDURE//ICD//9//4513", "1,2020-01-01 10:00,HOSPITAL_ADMISSION//URGENT", "1,2020-01-02 10:00,PROCEDURE//START//225459",
			"1,2020-01-02 10:00,MEDICATION//START//Insulin", "1,2020-01-02 11:00,MEDICATION//Aspirin//Not Given",
			"1,2020-01-05 12:00,DIAGNOSIS//ICD//9//5789", "1,2020-01-05 12:00,HOSPITAL_DISCHARGE//HOME",
			"1,2020-01-05 12:00,HOSPITAL_ADMISSION//URGENT", "1,2020-01-06 10:00,MEDICATION//STOP//Insulin", "1,2020-01-06 10:00,MEDICATION//Aspirin//Administered",
			"1,2020-01-09 08:00,HOSPITAL_DISCHARGE//HOME", "1,2020-01-09 08:00,DIAGNOSIS//ICD//10//K922", "1,2020-01-09 23:59,PROCEDURE//ICD//10//0DJ08ZZ",
			"1,2020-06-01 10:00,MEDICATION//START//Insulin"),
		"data/held_out/0.parquet": sample.MEDS(t,
			"2,2020-01-01 10:00,HOSPITAL_ADMISSION,77", "2,2019-01-01 10:00,DIAGNOSIS//ICD//9//4280,77", "2,2020-03-01 10:00,MEDICATION//NDC//00022",
			"3,2020-01-01 10:00,HOSPITAL_ADMISSION", "3,2020-01-01 10:00,DIAGNOSIS//ICD//9//4280", "3,2020-01-01 10:00,MEDICATION//START//Insulin"),
		"metadata/subject_splits.csv": "subject_id,split\n1,tuning\n2,held_out\n3,other\n",
		"metadata/codes.csv":          "code,description\nDIAGNOSIS//ICD//9//5789,Bleed\n",
	})
	assert.Equal(t, []string{
		"1/1-1 [[ICD9:5789] [ICD9:4513] [A10A]]", "1/1-2 [[ICD10:K922] [ICD10:0DJ08ZZ] [N02B]]", "2/77 [[ICD9:4280] [] [B01A]]",
	}, visits(cohort))
	assert.Equal(t, []data.Split{data.Validation, data.Test}, []data.Split{cohort.Patients[0].Split, cohort.Patients[1].Split})
	assert.Equal(t, "Bleed", cohort.Vocab[data.Diagnosis].NameOf("ICD9:5789"))
	first := cohort.Patients[0].Visits[0]
	assert.Equal(t, []string{"69", "F", "ICD9"}, []string{first.Detail(0), first.Detail(1), first.Stratum})
	assert.Contains(t, cohort.About.Funnel.Notes, "medication rows that match no visit are left out (1 of them)")

	dir := filepath.Join(t.TempDir(), "cohort")
	require.NoError(t, records.Save(t.Context(), dir, cohort))
	saved, err := records.Load(dir)
	require.NoError(t, err)
	assert.Contains(t, saved.About.Notices, "medication rows that match no visit are left out (1 of them)")
}

func TestMEDSWithOtherConventions(t *testing.T) {
	events := sample.MEDS(t, "1,2020-01-01 10:00,Visit/IP", "1,2020-01-02 10:00,ICD10CM/K92.2", "1,2020-01-02 10:00,SNOMED/386661006",
		"1,2020-01-02 10:00,RxNorm/2", "1,2020-01-03 10:00,RxNorm/2")
	dir := fixture.Files{"events.parquet": events, "cut/0.parquet": events[:len(events)/2]}.Write(t)
	request := importer.Request{Source: "meds", Dir: filepath.Join(dir, "events.parquet"), Drugs: drugTables.Write(t)}
	_, err := importer.Import(t.Context(), request)
	assert.ErrorContains(t, err, "by rows, are:\n          2  RxNorm/\n          1  ICD10CM/")
	assert.ErrorContains(t, err, "--prefix ROLE=PREFIX")

	request.Prefixes = []string{"admission=Visit/IP", "diagnosis=ICD10CM/", "diagnosis=SNOMED/", "medication=RxNorm/"}
	assert.Equal(t, []string{"1/1-1 [[ICD10:K922 SNOMED/386661006] [] [B01A]]"}, visits(run(t, request)))

	request.Prefixes = append(request.Prefixes, "procedure=CPT/")
	_, err = importer.Import(t.Context(), request)
	assert.ErrorContains(t, err, `no code starts with "CPT/" (procedure)`)

	request.Dir = filepath.Join(dir, "cut")
	_, err = importer.Import(t.Context(), request)
	assert.ErrorContains(t, err, "cut off")
}
