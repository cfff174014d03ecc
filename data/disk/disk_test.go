package disk_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"causalmed/data/disk"
)

func names(t *testing.T, dir string) (found []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

func TestAFailedWriteKeepsTheOldFileAndLeavesNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	require.NoError(t, disk.Replace(path, disk.Bytes([]byte("old"))))
	require.ErrorIs(t, disk.Replace(path, func(io.Writer) error { return io.ErrClosedPipe }), io.ErrClosedPipe)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	assert.Equal(t, []string{"out.csv"}, names(t, filepath.Dir(path)))
}

func TestAnAbandonedDraftIsClearedAndALiveOneIsNot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".causalmed-draft-1", "content"), 0o700))
	require.NoError(t, disk.Replace(filepath.Join(dir, "slow"), func(io.Writer) error {
		return disk.Replace(filepath.Join(dir, "quick"), disk.Bytes(nil))
	}))
	assert.Equal(t, []string{"quick", "slow"}, names(t, dir))
}

func TestWritersSideBySideSweepNothingOfEachOthers(t *testing.T) {
	dir := t.TempDir()
	var writers errgroup.Group
	for i := range 64 {
		writers.Go(func() error { return disk.Replace(filepath.Join(dir, strconv.Itoa(i)), disk.Bytes(nil)) })
	}
	require.NoError(t, writers.Wait())
	assert.Len(t, names(t, dir), 64)
}

func TestAFolderIsMadeOnlyWhereThereIsRoom(t *testing.T) {
	fill := func(draft string) error { return disk.Create(filepath.Join(draft, "events"), disk.Bytes(nil)) }
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "new", "nested")} {
		require.NoError(t, disk.CreateFolder(dir, "events", fill))
		assert.Equal(t, []string{"events"}, names(t, dir))
		assert.ErrorContains(t, disk.CreateFolder(dir, "events", fill), "it holds events")
	}
}
