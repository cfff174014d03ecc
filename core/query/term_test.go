package query

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAClassComesBeforeItsExamples(t *testing.T) {
	name := func(code, name string) string {
		return classFirst(Term{ID: Drug(0), Code: code, Name: name}).Name
	}
	assert.Equal(t, "antithrombotic agents (e.g. aspirin, heparin)", name("B01A", "aspirin, heparin (antithrombotic agents)"))
	assert.Equal(t, "drugs for reflux (gord) (e.g. famotidine)", name("A02B", "famotidine (drugs for reflux (gord))"))
	for _, kept := range []string{"antithrombotic agents (e.g. aspirin)", "drugs for reflux (gord)", "Antacids (by mouth)"} {
		assert.Equal(t, kept, name("A02B", kept))
	}
	assert.Equal(t, "aspirin (by mouth)", name("1191", "aspirin (by mouth)"))
}
