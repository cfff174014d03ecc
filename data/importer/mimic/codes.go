package mimic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
		titles, err := r.readDictionary(in, kind)
		if err != nil {
			return err
		}
		if err := spellCodes(in, kind, titles); err != nil {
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

// dictionary holds the titles of each version's codes.
type dictionary map[string]map[string]string

func (r Release) readDictionary(in *intake.Intake, kind data.Kind) (dictionary, error) {
	titles := dictionary{"": {}, "9": {}, "10": {}}
	columns := table.Required(append([]string{"long_title"}, r.codeColumns...)...)
	return titles, in.ScanIfThere(icdTables[kind].dictionary, kind.String()+" codes have no names", columns, func(row []string) error {
		version, err := icdVersion(row[1:])
		titles[version][row[1]] = max(titles[version][row[1]], row[0])
		return err
	})
}

// spellCodes parts lists, and gives each code its title and one spelling. It refuses codes that have
// lost their zeros, since some then spell another code: 0414 is E. coli, and 414 is heart disease.
func spellCodes(in *intake.Intake, kind data.Kind, titles dictionary) error {
	in.Expand(kind, func(cell intake.Label) (labels []intake.Label) {
		for _, code := range records.SplitCodes(cell.Code) {
			labels = append(labels, intake.Label{Code: code, Name: cell.Name})
		}
		if labels == nil {
			return cell.IfCoded()
		}
		return labels
	})
	used := map[string][]string{}
	for label := range in.Rows(kind) {
		used[label.Name] = append(used[label.Name], label.Code)
	}
	spelled := map[intake.Label]intake.Label{}
	for _, version := range slices.Sorted(maps.Keys(used)) {
		texts, titles := slices.Sorted(slices.Values(used[version])), titles[version]
		var matches map[string]string
		var err error
		if slices.ContainsFunc(texts, func(text string) bool { return titles[text] == "" }) {
			if matches, err = records.MatchCodes(kind, texts, slices.Collect(maps.Keys(titles))); err != nil {
				return fmt.Errorf("not every code is in %s: %w", icdTables[kind].dictionary, err)
			}
		}
		for _, text := range texts {
			known := cmp.Or(matches[text], text)
			code, err := icd.Code(kind, version, known)
			if err != nil {
				return err
			}
			spelled[intake.Label{Code: text, Name: version}] = intake.Label{Code: code, Name: titles[known]}
		}
	}
	in.Recode(kind, func(label intake.Label) intake.Label { return spelled[label] })
	return nil
}
