package pickle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/data/internal/fixture"
)

var sampleVocab = Vocabularies{{"5789", "4019"}, {"4513"}, {"B01A", "A01A", "A02B"}}

func TestEachWayOfPicklingReadsAlike(t *testing.T) {
	for _, folder := range []string{"dill", "pickle1", "pickle2", "pickle3", "pickle5"} {
		t.Run(folder, func(t *testing.T) {
			vocab, err := ReadVocabularies(filepath.Join("testdata", folder, VocabularyFile))
			require.NoError(t, err)
			assert.Equal(t, sampleVocab, vocab)
			records, err := ReadRecords(filepath.Join("testdata", folder, RecordsFile), vocab)
			require.NoError(t, err)
			assert.Equal(t, [][]Visit{{{{0, 1}, {0}, {1, 0}}, {{1}, {}, {2}}}, {{{0}, {0}, {0}}}}, records)
			pairs, err := ReadInteractions(filepath.Join("testdata", folder, MatrixFile), vocab[2])
			require.NoError(t, err)
			assert.Equal(t, [][2]string{{"B01A", "A01A"}}, pairs)
			molecules, err := ReadMolecules(filepath.Join("testdata", folder, MoleculeFiles[0]))
			require.NoError(t, err)
			assert.Equal(t, map[string][]string{"B01A": {"CCO"}, "A01A": {"CN"}}, molecules)
			fragments, mask := filepath.Join("testdata", folder, FragmentsFile), filepath.Join("testdata", folder, MaskFile)
			substructures, err := ReadSubstructures(fragments, mask, vocab[2])
			require.NoError(t, err)
			assert.Equal(t, map[string][]string{"B01A": {"*C", "*O"}, "A01A": {"*C"}}, substructures)
			_, err = ReadSubstructures(fragments, mask, vocab[0])
			assert.ErrorContains(t, err, "of 2 by 2")
		})
	}
}

func TestFilesThatDoNotGoTogether(t *testing.T) {
	records, matrix := filepath.Join("testdata", "dill", RecordsFile), filepath.Join("testdata", "dill", MatrixFile)
	_, err := ReadRecords(records, Vocabularies{{"a", "b"}, {"c"}, {"d", "e"}})
	assert.ErrorContains(t, err, "records[0][1]: medication 2 is not among the 2")
	_, err = ReadInteractions(matrix, []string{"d", "e"})
	assert.ErrorContains(t, err, "not 2 by 2")
	_, err = ReadInteractions(records, nil)
	assert.ErrorContains(t, err, "expected a NumPy matrix")
	_, err = ReadVocabularies(matrix)
	assert.ErrorContains(t, err, "there is no diag_voc")
}

func TestBadPicklesAreRefused(t *testing.T) {
	thousand := func(memo string) string { return "(" + strings.Repeat("h"+memo, 1000) + "l" }
	for name, c := range map[string]struct{ raw, want string }{
		"empty":            {"", "has no end"},
		"text":             {"patient,visit\n", "not a pickle"},
		"a terabyte":       {"\x8e\x00\x00\x00\x00\x00\x01\x00\x00.", "runs past the end"},
		"a terabyte frame": {"\x95\x00\x00\x00\x00\x00\x01\x00\x00.", "runs past the end"},
		"decoder panics":   {"\x8a\x00.", "damaged"},
		"deep marks":       {strings.Repeat("](", 200) + strings.Repeat("e", 200) + ".", "nests more than 100"},
		"deep appends":     {strings.Repeat("]", 200) + strings.Repeat("a", 199) + ".", "nests more than 100"},
		"protocol 0 bytes": {"c_codecs\nencode\n(V\\u0000\nVlatin1\ntR.", "protocol 0"},
		"many lists":       {strings.Repeat("]", maxContainers+1) + ".", "more than 5000000 lists"},
		"holds itself":     {"]q\x00(h\x00h\x00h\x00e.", "expected a list of patients"},
		"a function call":  {"cbuiltins\nprint\n(Vhello\ntR.", "expected a list of patients"},
		"unfolds":          {"K\x00q\x00" + thousand("\x00") + "q\x01h\x01]]\x87q\x02" + thousand("\x02") + "q\x03" + thousand("\x03") + ".", "repeat the same lists"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ReadRecords(fixture.File(t, RecordsFile, c.raw), sampleVocab)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestAPickleOverTheSizeLimitIsRefused(t *testing.T) {
	path := fixture.File(t, RecordsFile, "")
	require.NoError(t, os.Truncate(path, maxBytes+1))
	_, err := ReadRecords(path, sampleVocab)
	assert.ErrorContains(t, err, "larger than 128 MiB")
}

func FuzzDecode(f *testing.F) {
	samples, err := filepath.Glob("testdata/*/*.pkl")
	require.NoError(f, err)
	for _, sample := range samples {
		raw, err := os.ReadFile(sample)
		require.NoError(f, err)
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		root, err := decode(raw)
		if err != nil {
			return
		}
		_, vocabErr := vocabularies(root, len(raw))
		_, recordsErr := records(root, len(raw), sampleVocab)
		_, matrixErr := interactions(root, sampleVocab[2])
		assert.False(t, vocabErr == nil && (recordsErr == nil || matrixErr == nil), "one value passed for two kinds of file")
	})
}
