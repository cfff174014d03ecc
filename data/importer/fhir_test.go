package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"causalmed/data/importer"
	"causalmed/data/internal/fixture"
)

// resource writes one of patient p's resources, with single quotes for double ones.
func resource(kind, id, fields string) string {
	return strings.ReplaceAll(fmt.Sprintf("{'resourceType':'%s','id':'%s','subject':{'reference':'Patient/p'},%s}\n", kind, id, fields), "'", `"`)
}

func snomed(code string) string {
	return "{'coding':[{'system':'http://snomed.info/sct','code':'" + code + "'}]}"
}

const (
	heparin = "{'coding':[{'system':'http://www.nlm.nih.gov/research/umls/rxnorm','code':'2'}]}"
	active  = "'clinicalStatus':{'coding':[{'code':'active'}]},"
	atA     = "'encounter':{'reference':'Encounter/a'},"
)

// chart has a diagnosis and a drug at each of the encounters a, b and c, in January of 2020, 2021 and 2022.
var chart = func() (text string) {
	for i, id := range []string{"a", "b", "c"} {
		at := "'encounter':{'reference':'https://host/fhir/Encounter/" + id + "/_history/2'},"
		text += resource("Encounter", id, fmt.Sprintf("'period':{'start':'202%d-01-10T09:00:00-05:00','end':'202%[1]d-01-12T09:00:00-05:00'}", i)) +
			resource("Condition", "c"+id, at+"'code':"+snomed("1")) + resource("MedicationRequest", "m"+id, at+"'medicationCodeableConcept':{'text':'Insulin'}")
	}
	return text + resource("Patient", "p", "'gender':'female','birthDate':'1980-06'") + resource("Observation", "o", "'code':7,'encounter':[]")
}()

func TestWhichEncountersAFHIRResourceCountsAt(t *testing.T) {
	code, drug := "'code':"+snomed("77"), "'medicationCodeableConcept':"+heparin
	for _, c := range []struct{ kind, fields, want string }{
		{"Condition", active + "'onsetDateTime':'2020-06-01'," + code, "bc"},
		{"Condition", active + atA + code, "abc"},
		{"Condition", "'onsetDateTime':'2019','abatementDateTime':'2021-01'," + code, "ab"},
		{"Condition", "'onsetDateTime':'2019','abatementDateTime':'2021-01-10T13:00:00Z'," + code, "a"},
		{"Condition", "'clinicalStatus':{'coding':[{'code':'resolved'}]}," + atA + code, "a"},
		{"Condition", "'recordedDate':'2021-01-11'," + code, "b"},
		{"Condition", active + "'verificationStatus':{'coding':[{'code':'refuted'}]}," + atA + code, ""},
		{"Procedure", "'status':'completed','partOf':[{'reference':'Procedure/x'}]," + atA + code, "a"},
		{"Procedure", "'status':'not-done'," + atA + code, ""},
		{"Procedure", "'encounter':{'reference':'Encounter/gone'}," + code, ""},
		{"MedicationRequest", "'status':'stopped','authoredOn':'2022-01-11'," + drug, "c"},
		{"MedicationRequest", "'status':'cancelled'," + atA + drug, ""},
		{"MedicationRequest", "'doNotPerform':true," + atA + drug, ""},
		{"MedicationRequest", "'subject':{'reference':'Patient/q'}," + atA + drug, ""},
		{"MedicationRequest", atA + "'medicationReference':{'reference':'#m'},'contained':[{'resourceType':'Medication','id':'m','code':" + heparin + "}]", "a"},
		{"MedicationAdministration", "'context':{'reference':'Encounter/icu'},'medicationReference':{'reference':'Medication/m'}", "b"},
		{"MedicationAdministration", "'context':{'reference':'Encounter/b'},'medicationReference':{'reference':'Medication/gone'}", ""},
	} {
		got, others := "", resource("Medication", "m", "'code':"+heparin)+resource("Encounter", "icu", "'partOf':{'reference':'Encounter/b'}")
		cohort := importFiles(t, "fhir", fixture.Files{"all.ndjson.gz": fixture.Gzip(t, resource(c.kind, "x", c.fields)+chart+others)})
		for _, line := range visits(cohort) {
			if strings.Contains(line, "SNOMED:77") || strings.Contains(line, "B01A") {
				got += line[2:3]
			}
		}
		assert.Equal(t, c.want, got, c.fields)
	}
}

func TestFHIRBundles(t *testing.T) {
	entries := []string{
		resource("Patient", "p", "'gender':'male','birthDate':'2000-03-01','identifier':[{'system':'https://github.com/synthetichealth/synthea'}]"),
		resource("Encounter", "e", "'period':{'start':'2020-02-01'},'diagnosis':[{'condition':{'reference':'urn:uuid:u2'}}]"),
		resource("Condition", "c", "'code':{'coding':[{'system':'http://snomed.info/sct','code':'1'},{'system':'http://hl7.org/fhir/sid/icd-10-cm','code':'I26.9'}]}"),
		resource("MedicationRequest", "m", "'encounter':{'reference':'urn:uuid:u1'},'medicationCodeableConcept':"+heparin+
			",'reasonReference':[{'reference':'urn:uuid:u2'},{'reference':'urn:uuid:gone'}],'reasonCode':["+snomed("5")+"]"),
		resource("Claim", "x", "'patient':{},'diagnosis':7"),
	}
	for i, entry := range entries {
		entries[i] = fmt.Sprintf(`{"fullUrl":"urn:uuid:u%d","resource":%s}`, i, entry)
	}
	cohort := importFiles(t, "fhir", fixture.Files{"fhir/Jane_Doe.json": "\ufeff" + `{"resourceType":"Bundle","entry":[` + strings.Join(entries, ",") + "]}"})
	assert.Equal(t, []string{"p/e [[ICD10:I269] [] [B01A]]"}, visits(cohort))
	assert.Equal(t, []string{"e B01A for ICD10:I269"}, indications(cohort))
	assert.Equal(t, float32(19), cohort.Patients[0].Visits[0].Age)
	assert.True(t, cohort.About.Synthetic)
	assert.Equal(t, []string{"bundles"}, cohort.About.Funnel.Files)
	assert.Subset(t, cohort.About.Funnel.Notes, []string{
		"references to a Medication or a Condition that is not there are left out (1 of them)", "stated reasons that are no visit's diagnosis are left out (1 of them)",
	})
}

func TestFHIRErrors(t *testing.T) {
	for want, text := range map[string]string{
		"resource 12: the JSON is cut off":  `{"resourceType":"Condition","id":"x`,
		"a JSON string for its ClinicalSta": resource("Condition", "x", "'clinicalStatus':'active'"),
		"this is a JSON array":              "[" + resource("Patient", "q", "'active':true") + "]",
		"as in STU3":                        resource("MedicationRequest", "x", "'context':{'reference':'Encounter/a'}"),
		"as in R5":                          resource("MedicationRequest", "x", "'medication':{'concept':{}}"),
		"as in DSTU2":                       resource("Condition", "x", "'patient':{}"),
		"is not a FHIR dateTime":            resource("Condition", "x", "'onsetDateTime':'01/02/2020'"),
	} {
		_, err := importer.Import(t.Context(), importer.Request{Source: "fhir", Dir: fixture.File(t, "all.ndjson", chart+text), Drugs: drugTables.Write(t)})
		assert.ErrorContains(t, err, want)
	}
}
