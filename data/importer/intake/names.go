package intake

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"causalmed/data"
	"causalmed/data/records"
)

// name gives each code the name that most of its rows have for it, and returns the names.
func (in *Intake) name(b *records.Builder, kind data.Kind) map[string]string {
	votes, names := ballot{}, map[string]string{}
	for label, rows := range in.Rows(kind) {
		votes.add(label.Code, label.Name, rows)
		names[label.Code] = ""
	}
	for code := range names {
		if names[code] = votes.winner(code); kind == data.Medication {
			names[code] = className(votes[code], cmp.Or(in.Drugs.ClassNames.First(code), in.ClassNames[code]))
		}
		if names[code] != "" {
			b.Name(kind, code, names[code])
		}
	}
	return names
}

// className follows a class's official name with its usual drugs: "antithrombotic agents (e.g. heparin, aspirin)".
func className(drugs map[string]int, official string) string {
	const most = 3
	var usual []string
	listed := map[string]bool{}
	for _, drug := range MostCommon(drugs, len(drugs)) {
		if len(usual) == most || len(usual) > 0 && 4*drugs[drug] < drugs[usual[0]] {
			break
		}
		// "clonidine hcl" adds nothing to "clonidine".
		if first, _, _ := strings.Cut(drug, " "); !listed[first] {
			usual, listed[first] = append(usual, drug), true
		}
	}
	list, official := strings.Join(usual, ", "), strings.ToLower(official)
	if list == "" || official == "" {
		return list + official
	}
	return official + " (e.g. " + list + ")"
}

// packaging are the words of a product's name that say nothing of what is in it.
var packaging = strings.Fields("mg mcg ml hr day actuat unt ec er xl sr po iv inj oral flush tab tabs tablet caps soln liquid")

// plainDrugName cuts "5 ML VIAL : DILTIAZEM HCL 25 MG/5ML IV SOLN" to "diltiazem hcl".
func plainDrugName(product string) string {
	product = strings.ToLower(product)
	if _, drug, found := strings.Cut(product, " : "); found {
		product = drug
	}
	var words []string
	for word := range strings.FieldsSeq(product) {
		switch first := []rune(word)[0]; {
		case strings.HasPrefix(word, "nda0"): // RxNorm puts some application numbers first.
		case unicode.IsLetter(first) && !slices.Contains(packaging, word):
			words = append(words, strings.TrimSuffix(word, ","))
		case len(words) > 0:
			return strings.Join(words, " ")
		}
	}
	return strings.Join(words, " ")
}
