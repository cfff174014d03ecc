package importer_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"causalmed/data/importer"
	"causalmed/data/internal/fixture"
	"causalmed/data/records"
)

// The sizes of MIMIC-IV 3.1.
const (
	admissions    = 546_000
	patients      = 223_000
	prescriptions = 20_300_000
	diagnoses     = 6_400_000
	procedures    = 860_000
	products      = 10_000
)

// BenchmarkImportFullMIMICIV imports and writes a generated release of full size.
// It needs about 1.5 GB of temporary files.
func BenchmarkImportFullMIMICIV(b *testing.B) {
	request := importer.Request{Source: "mimic4", Dir: generateMIMICIV(b), Drugs: generateDrugTables(b)}
	for b.Loop() {
		cohort, err := importer.Import(b.Context(), request)
		require.NoError(b, err)
		require.Equal(b, prescriptions, cohort.About.Funnel.Prescriptions)
		require.NoError(b, records.Save(b.Context(), b.TempDir(), cohort))
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "peak-MiB") // All that the process ever took from the system.
}

func generateMIMICIV(b *testing.B) string {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	generate := func(name, header string, rows int, rest func(out io.Writer, admission int)) {
		file, err := os.Create(filepath.Join(dir, name+".csv.gz"))
		require.NoError(b, err)
		packer, err := gzip.NewWriterLevel(file, gzip.BestSpeed)
		require.NoError(b, err)
		out := bufio.NewWriter(packer)
		fmt.Fprintln(out, "subject_id,hadm_id,"+header)
		for row := range rows {
			admission := row * admissions / rows
			fmt.Fprintf(out, "%d,%d,", 10_000_000+admission*patients/admissions, 20_000_000+admission*7919%admissions)
			rest(out, admission)
		}
		require.NoError(b, out.Flush())
		require.NoError(b, packer.Close())
		require.NoError(b, file.Close())
	}
	stamp := func() string {
		return fmt.Sprintf("%d-%02d-%02d %02d:00:00", 2110+random.IntN(90), 1+random.IntN(12), 1+random.IntN(28), random.IntN(24))
	}
	code, product := rand.NewZipf(random, 1.1, 10, 14_000), rand.NewZipf(random, 1.2, 20, products-1)
	icd := func(out io.Writer, admission int) { fmt.Fprintf(out, "1,C%d,%d\n", code.Uint64(), 9+admission%2) }

	generate("admissions", "admittime", admissions, func(out io.Writer, _ int) { fmt.Fprintln(out, stamp()) })
	generate("diagnoses_icd", "seq_num,icd_code,icd_version", diagnoses, icd)
	generate("procedures_icd", "seq_num,icd_code,icd_version", procedures, icd)
	generate("prescriptions", "pharmacy_id,poe_id,poe_seq,order_provider_id,starttime,stoptime,drug_type,drug,formulary_drug_cd,gsn,ndc,"+
		"prod_strength,form_rx,dose_val_rx,dose_unit_rx,form_val_disp,form_unit_disp,doses_per_24_hrs,route", prescriptions, func(out io.Writer, admission int) {
		p, start := product.Uint64(), stamp()
		fmt.Fprintf(out, "%d,%d-%d,%[3]d,P%05d,%s,%[5]s,MAIN,Generated Drug %d,DRUG%[6]d,%06[6]d,%011d,\"5,000 Units / mL Vial\",,5000,UNIT,1,VIAL,3,IV\n",
			random.IntN(1e8), 10_000_000+admission, random.IntN(999), random.IntN(1e4), start, p/2, p+1)
	})
	return dir
}

// generateDrugTables maps half of the products by NDC, which leaves the others to their names.
func generateDrugTables(b *testing.B) string {
	var ndcs, classes strings.Builder
	for p := 0; p < products; p += 2 {
		fmt.Fprintf(&ndcs, "'%011d': u'%[1]d', ", p+1)
		fmt.Fprintf(&classes, "%d,%04dA\n", p+1, p/2%200)
	}
	return fixture.Files{"ndc2RXCUI.txt": "{" + ndcs.String() + "}", "RXCUI2atc4.csv": "RXCUI,ATC4\n" + classes.String()}.Write(b)
}
