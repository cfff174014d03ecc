// Package icd spells ICD-9 and ICD-10 codes as imported cohorts have them.
package icd

import (
	"fmt"
	"regexp"
	"strings"

	"causalmed/data"
	"causalmed/data/ident"
)

// tooShort matches numbers that are no code in any ICD, because they have lost their leading zeros.
var tooShort = [...]*regexp.Regexp{
	data.Diagnosis: regexp.MustCompile(`^\d\d?(\.\d*)?$`),
	data.Procedure: regexp.MustCompile(`^(\d\d?|\d\.\d*|\d{5,6})$`),
}

// usualDot is the position of the dot in a code that is all digits.
var usualDot = [...]int{data.Diagnosis: 3, data.Procedure: 2}

// Code returns a code without its dot, and after its version if that is given: ICD9:5789.
func Code(kind data.Kind, version, text string) (string, error) {
	if strings.IndexByte(text, '.') > usualDot[kind] {
		text = ident.Plain(text) // No ICD puts a dot there, but pandas does.
	}
	if tooShort[kind].MatchString(text) {
		return "", fmt.Errorf("the %s code %q has lost its leading zeros, so others may now be wrong: export the table again, with codes as text", kind, text)
	}
	if version != "" {
		version = "ICD" + version + ":"
	}
	return version + strings.ToUpper(strings.ReplaceAll(text, ".", "")), ident.CheckIntact("code", text)
}
