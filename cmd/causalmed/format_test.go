package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"causalmed/core/folder"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The files in testdata/format1 stand for what users have stored: never make them again.
func TestFormat1StillOpens(t *testing.T) {
	u := newUser(t)
	require.NoError(t, os.CopyFS(u.home, os.DirFS("testdata/format1")))

	for _, table := range []string{"curves", "effects", "predictions"} {
		u.sameTable(table+".csv", u.output("export", table, "--run", "finished"))
	}
	u.sameTable("graphs.csv", u.output("export", "graphs", "--run", "finished", "--split", "all"))
	assert.Contains(t, u.output("explain", "--run", "finished", "--patient", "17"), "Patient 17")

	// The cohort is still the one that the run was made from, and the stopped run still resumes.
	u.output("train", "--data", "cohort", "--run", "finished", "--config", "settings.yaml")
	u.output("resume", "--run", "stopped")
	manifest, err := folder.ReadManifest(filepath.Join(u.home, "stopped"))
	require.NoError(t, err)
	assert.NotNil(t, manifest.Test)
}

// sameTable compares the columns that a stored export has. Processors round differently.
func (u user) sameTable(stored, now string) {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.home, stored))
	require.NoError(u, err)
	want, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	require.NoError(u, err)
	got, err := csv.NewReader(strings.NewReader(now)).ReadAll()
	require.NoError(u, err)
	require.Greater(u, len(want), 1, stored)
	require.Len(u, got, len(want), stored)
	for column, name := range want[0] {
		at := slices.Index(got[0], name)
		require.GreaterOrEqual(u, at, 0, "%s lost the column %s", stored, name)
		for row := range want {
			was, wasErr := strconv.ParseFloat(want[row][column], 64)
			is, isErr := strconv.ParseFloat(got[row][at], 64)
			if wasErr == nil && isErr == nil {
				require.InDelta(u, was, is, 1e-5, "%s, row %d, %s", stored, row, name)
			} else {
				require.Equal(u, want[row][column], got[row][at], "%s, row %d, %s", stored, row, name)
			}
		}
	}
}
