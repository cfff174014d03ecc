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

	"github.com/klauspost/compress/gzip"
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
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		err = readGzip(raw, read)
	} else {
		err = read(raw)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// readGzip hides the cause of a torn file's error, which a reader could take for the end of its data.
func readGzip(raw io.Reader, read func(io.Reader) error) error {
	torn := errors.New("the gzip file is cut off or damaged: copy or download it again")
	unpacked, err := gzip.NewReader(raw)
	if err != nil {
		return torn
	}
	return read(readerFunc(func(buffer []byte) (int, error) {
		n, err := unpacked.Read(buffer)
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) {
			err = torn
		}
		return n, err
	}))
}

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(buffer []byte) (int, error) { return r(buffer) }
