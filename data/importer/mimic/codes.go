package mimic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
	"causalmed/data/importer/icd"
	"causalmed/data/importer/intake"
	"causalmed/data/records"
	"causalmed/data/table"
)

var icdTables = [...]struct{ events, dictionary string }{
	data.Diagnosis: {"diagnoses_icd", "d_icd_diagnoses"},
	data.Procedure: {"procedures_icd", "d_icd_procedures"},
}

// readCodes reads and names the diagnoses and procedures. With admit, their rows also make the visits.
func (r Release) readCodes(in *intake.Intake, admit bool) error {
	for kind, tables := range icdTables {
		kind := data.Kind(kind)
		columns := table.Required(append([]string{"subject_id", "hadm_id"}, r.codeColumns...)...)
		err := in.Scan(tables.events, columns, func(row []string) error {
			version, err := icdVersion(row[2:])
			if err == nil && admit {
				_, err = in.Admit(row[0], row[1], "")
			}
			// Until the codes are named, their version stands in for the name.
			return cmp.Or(err, in.Record(row[0], row[1], kind, intake.Label{Code: row[2], Name: version}.IfCoded()...))
		})
		if err != nil {
			return err
		}
		in.Expand(kind, partList)
		if err := r.readDictionary(in, kind); err != nil {
			return err
		}
		if err := spellCodes(in, kind); err != nil {
			return fmt.Errorf("%s: %w", tables.events, err)
		}
	}
	return nil
}

// icdVersion reads the cell after a code, if there is one. It matters because hundreds of strings are a code in both versions.
func icdVersion(cells []string) (string, error) {
	if len(cells) == 1 || cells[0] == "" {
		return "", nil
	}
	version := ident.Key(cells[1])
	if version != "9" && version != "10" {
		return "", fmt.Errorf("the icd_version is %q: it must be 9 or 10", cells[1])
	}
	return version, nil
}

func partList(cell intake.Label) (labels []intake.Label) {
	for _, code := range records.SplitCodes(cell.Code) {
		labels = append(labels, intake.Label{Code: code, Name: cell.Name})
	}
	if labels == nil {
		return cell.IfCoded()
	}
	return labels
}

// readDictionary keeps the titles that may be wanted: of the codes in the records' categories,
// and of all numbers, one of which a code that has lost its zeros may have been.
func (r Release) readDictionary(in *intake.Intake, kind data.Kind) error {
	category := func(code string) string { return code[:min(len(code), len("K92"))] }
	titles, used := map[string]string{}, map[string]bool{}
	for label := range in.Rows(kind) {
		used[category(icd.Spell(kind, "", label.Code))] = true
	}
	in.Titles[kind] = titles
	columns := table.Required(append([]string{"long_title"}, r.codeColumns...)...)
	last, isUsed := "", false // A dictionary is mostly sorted.
	return in.ScanIfThere(icdTables[kind].dictionary, kind.String()+" codes have no names", columns, func(row []string) error {
		version, err := icdVersion(row[1:])
		bare := icd.Spell(kind, "", row[1])
		if category(bare) != last {
			last, isUsed = category(bare), used[category(bare)]
		}
		if isUsed || ident.IsDigits(bare) {
			code := icd.Spell(kind, version, row[1])
			titles[code] = max(titles[code], row[0])
		}
		return err
	})
}

// spellCodes gives each code its title and one spelling. It refuses codes that have
// lost their zeros, since some then spell another code: 0414 is E. coli, and 414 is heart disease.
func spellCodes(in *intake.Intake, kind data.Kind) error {
	// The dictionary is compared with first, since it can name both spellings.
	labels := slices.SortedFunc(maps.Keys(in.Rows(kind)), func(x, y intake.Label) int { return cmp.Compare(x.Code, y.Code) })
	for _, version := range []string{"", "9", "10"} {
		if err := checkZeros(kind, version, labels, in.Titles[kind]); err != nil {
			return fmt.Errorf("not every code is in %s: %w", icdTables[kind].dictionary, err)
		}
	}
	spelled := map[intake.Label]intake.Label{}
	for _, label := range labels {
		code, err := icd.Code(kind, label.Name, label.Code)
		if err != nil {
			return err
		}
		spelled[label] = intake.Label{Code: code, Name: in.Titles[kind][code]}
	}
	in.Recode(kind, func(label intake.Label) intake.Label { return spelled[label] })
	return nil
}

func checkZeros(kind data.Kind, version string, labels []intake.Label, titles map[string]string) error {
	var used, listed []string
	allListed, prefix := true, icd.Spell(kind, version, "")
	for _, label := range labels {
		if label.Name == version {
			code := icd.Spell(kind, "", label.Code)
			used, allListed = append(used, code), allListed && titles[prefix+code] != ""
		}
	}
	if allListed {
		return nil
	}
	for code := range titles {
		if text, isVersion := strings.CutPrefix(code, prefix); isVersion {
			listed = append(listed, text)
		}
	}
	_, err := records.MatchCodes(kind, used, listed)
	return err
}
