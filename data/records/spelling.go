package records

import (
	"fmt"
	"slices"
	"strings"

	"causalmed/data"
)

// mergeCaseTwins gives codes that differ only in letter case one spelling, the
// first in sorted order. Some coding systems, such as Read v2, do tell case
// apart, so twins stay apart if the table of names gives them different names.
func (b *Builder) mergeCaseTwins(kind data.Kind) {
	twins := map[string][]string{}
	for _, code := range b.codes[kind] {
		twins[strings.ToUpper(code)] = append(twins[strings.ToUpper(code)], code)
	}
	var merged []string
	for _, spellings := range twins {
		if slices.Sort(spellings); len(spellings) == 1 || b.namedApart(kind, spellings) {
			continue
		}
		merged = append(merged, strings.Join(spellings, " = "))
		for _, other := range spellings[1:] {
			b.codes[kind][b.codeAt[kind][other]] = spellings[0]
		}
	}
	if len(merged) > 0 {
		b.notice("%s codes that differ only in letter case count as one, unless names.csv names them differently: %s", kind, someOf(merged))
	}
}

func (b *Builder) namedApart(kind data.Kind, spellings []string) bool {
	names := map[string]bool{}
	for _, code := range spellings {
		if name := b.names[Term{kind, code}]; name != "" {
			names[strings.ToUpper(name)] = true
		}
	}
	return len(names) > 1
}

// noticeLists reports cells that seem to hold several codes.
func (b *Builder) noticeLists(kind data.Kind) {
	var lists []string
	for _, code := range b.codes[kind] {
		parts := strings.FieldsFunc(code, func(r rune) bool { return r == ',' || r == ';' })
		isNew := func(part string) bool {
			_, known := b.codeAt[kind][strings.TrimSpace(part)]
			return !known
		}
		if len(parts) > 1 && !slices.ContainsFunc(parts, isNew) {
			lists = append(lists, code)
		}
	}
	if len(lists) > 0 {
		b.notice("these look like lists of %s codes, but each counts as one code; give each code its own row: %s", kind, someOf(lists))
	}
}

// plainID undoes what differs between tables that were joined: letter case, and the ".0" that pandas adds.
func plainID(id string) string { return strings.ToUpper(strings.TrimSuffix(id, ".0")) }

// checkIDs looks for ids that are one id spelled in two ways. Ids are text, so
// twins may be different people; but when one has a visit's diagnoses and the
// other only its drugs, the visit has been torn in two.
func (b *Builder) checkIDs() error {
	type sighting struct {
		patient string
		visit   *visitDraft
	}
	var twins []string
	patients := map[string][]*patientDraft{}
	for i := range b.patients {
		patients[plainID(b.patients[i].id)] = append(patients[plainID(b.patients[i].id)], &b.patients[i])
	}
	for i := range b.patients {
		alike := patients[plainID(b.patients[i].id)]
		if alike[0] != &b.patients[i] {
			continue
		}
		if len(alike) > 1 {
			twins = append(twins, alike[0].id+" and "+alike[1].id)
		}
		seen := map[string]sighting{}
		for _, patient := range alike {
			for _, visit := range patient.visits {
				if first, found := seen[plainID(visit.ID)]; found && !shareAKind(first.visit, visit) {
					return fmt.Errorf("visit %q of patient %q and visit %q of patient %q look like one visit: spell each id in one way",
						first.visit.ID, first.patient, visit.ID, patient.id)
				}
				seen[plainID(visit.ID)] = sighting{patient.id, visit}
			}
		}
	}
	if len(twins) > 0 {
		b.notice("patient ids are text, so these count as different patients: %s", someOf(twins))
	}
	return nil
}

func shareAKind(a, b *visitDraft) bool {
	return slices.ContainsFunc(data.Kinds[:], func(kind data.Kind) bool { return len(a.Codes[kind]) > 0 && len(b.Codes[kind]) > 0 })
}
