package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var extensions = []string{".csv", ".tsv", ".txt", ".parquet"}

// shardNumber matches the twelve digits with which BigQuery numbers the files of one table, from 0.
var shardNumber = regexp.MustCompile(`[-_.]?(0000\d{8})`)

// Name returns the table that a file's name stands for: "admissions" for
// ADMISSIONS.csv.gz. It reports false for a name that is not a table's.
func Name(path string) (name string, isTable bool) {
	name = strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	extension := filepath.Ext(name)
	// Notepad saves ddi.csv as ddi.csv.txt, and a hidden ending invites ddi.csv.csv.
	stem := strings.TrimSuffix(strings.TrimSuffix(name, extension), ".csv")
	return shardNumber.ReplaceAllString(stem, ""), slices.Contains(extensions, extension) && !strings.HasPrefix(name, ".")
}

// Find returns the file in dir, the first of its shards, or else the folder of parts, that holds the
// table with this lower-case name. If there is none, the error is an fs.ErrNotExist.
func Find(dir, name string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var tables, others []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch stem, isTable := Name(path); {
		case stem != name:
		case isTable:
			tables = append(tables, path)
		case hasParts(path), slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(path))):
			others = append(others, path) // Scan explains what to do with a workbook.
		}
	}
	switch tables = withoutPackedTwins(tables); {
	case len(tables) > 1 && slices.ContainsFunc(tables, func(path string) bool { return shard(path) == "" }):
		return "", doubledError{fmt.Errorf("%s and %s are both the %s table: keep one", tables[0], filepath.Base(tables[1]), name)}
	case len(tables) > 0:
		return tables[0], nil
	case len(others) > 0:
		return others[0], nil
	}
	return "", notFoundError{dir, name}
}

// Exists reports whether Find would find the table, once or more.
func Exists(dir, name string) bool {
	_, err := Find(dir, name)
	_, doubled := errors.AsType[doubledError](err)
	return err == nil || doubled
}

type doubledError struct{ error }

// withoutPackedTwins drops x.csv.gz where it has been unpacked to x.csv.
func withoutPackedTwins(sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(sorted), func(path string) bool {
		plain, packed := strings.CutSuffix(path, ".gz")
		_, unpacked := slices.BinarySearch(sorted, plain)
		return packed && unpacked
	})
}

type notFoundError struct{ dir, name string }

func (e notFoundError) Error() string {
	return fmt.Sprintf("%s has no %s.csv (or .csv.gz, .tsv, .parquet)", e.dir, e.name)
}

func (notFoundError) Unwrap() error { return fs.ErrNotExist }

// Files lists, sorted, what in a folder is named like a table.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if _, isTable := Name(entry.Name()); isTable {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return withoutPackedTwins(paths), err
}

func hasParts(dir string) bool {
	files, _ := Files(dir)
	return len(files) > 0
}

type part struct {
	path string
	size int64
}

func shard(path string) string {
	if number := shardNumber.FindStringSubmatch(filepath.Base(path)); number != nil {
		return number[1]
	}
	return ""
}

// partPaths lists a table's files: itself, all the shards of which it is one, or those of a folder such as Spark writes.
func partPaths(path string) (files []string, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		if files, err = Files(path); err == nil && len(files) == 0 {
			err = fmt.Errorf("%s is a folder with no CSV or Parquet files in it", path)
		}
		return files, err
	}
	name, isTable := Name(path)
	if shard(path) == "" || !isTable {
		return []string{path}, nil
	}
	files, err = Files(filepath.Dir(path))
	files = slices.DeleteFunc(files, func(file string) bool {
		other, _ := Name(file)
		return other != name || shard(file) == ""
	})
	for i, file := range files {
		if want := fmt.Sprintf("%012d", i); shard(file) != want {
			return nil, fmt.Errorf("%s stands where shard %s of the table should: copy each shard, once", file, want)
		}
	}
	return files, err
}

func parts(path string) ([]part, error) {
	files, err := partPaths(path)
	if err != nil {
		return nil, err
	}
	found := make([]part, len(files))
	for i, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		found[i] = part{file, info.Size()}
	}
	return found, nil
}
