package intake

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"causalmed/data/table"
)

// Files lists what has one of the endings, gzipped or not: the path itself, or
// the files in it and in folders so many levels down. Hidden ones are left out.
func Files(path string, depth int, endings ...string) (files []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		if slices.Contains(endings, filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))) {
			files = []string{path}
		}
		return files, nil
	}
	if depth < 0 {
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			inner, innerErr := Files(filepath.Join(path, entry.Name()), depth-1, endings...)
			files, err = append(files, inner...), errors.Join(err, innerErr)
		}
	}
	return files, err
}

// Open lends a file's content, unpacked if it is gzipped. Watch, if set, is told how much
// has been read, and an error from it ends the reading. Errors gain the path.
func Open(path string, watch func(read, size int64) error, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var done int64
	raw := bufio.NewReaderSize(readerFunc(func(buffer []byte) (int, error) {
		n, err := file.Read(buffer)
		if done += int64(n); watch != nil && err == nil {
			err = watch(done, info.Size())
		}
		return n, err
	}), 1<<18)
	content, err := table.Unpack(raw)
	if err == nil {
		err = read(content)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(buffer []byte) (int, error) { return r(buffer) }
