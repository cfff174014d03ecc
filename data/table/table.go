// Package table reads tables as people and databases save them: CSV with any
// usual separator, line end and byte-order mark, plain or gzipped, or Parquet,
// in one file or a folder of parts. Columns are found by name, and every cell is text.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxRowBytes is the longest line, or row with line breaks in it, that is read.
const MaxRowBytes = 1 << 20

// Scanner reads tables. Its zero value is ready for use.
type Scanner struct {
	// Watch, if set, is told now and then how many bytes of the table's files
	// have been read. An error from it ends the scan.
	Watch func(read, size int64) error
	// BareTabs says that a quote is an ordinary character in a tab-separated
	// file whose header has none, as in OHDSI's vocabulary downloads.
	BareTabs bool
	// Comments says that a line of text that starts with # is no row.
	Comments bool
}

// Scan reads a table with a zero Scanner.
func Scan(path string, columns []Column, each func(row []string) error) error {
	return Scanner{}.Scan(path, columns, each)
}

// Scan calls each for every row that is not empty, with the row's cells in the
// order of columns, trimmed and in Unicode NFC. The slice is used again for the
// next row. Errors, those from each among them, gain the file and the line.
func (s Scanner) Scan(path string, columns []Column, each func(row []string) error) error {
	files, err := parts(path)
	if err != nil {
		return err
	}
	var before, size int64
	for _, file := range files {
		size += file.size
	}
	for _, file := range files {
		pass := pass{columns: columns, each: each, bareTabs: s.BareTabs, comments: s.Comments, watch: func(read int64) error {
			if s.Watch == nil {
				return nil
			}
			return s.Watch(before+read, size)
		}}
		if err := pass.read(file); err != nil {
			return inFile(file.path, err)
		}
		before += file.size
	}
	return nil
}

// ScanContent is Scan for a file that is in memory. Nothing watches it.
func (s Scanner) ScanContent(path string, content []byte, columns []Column, each func(row []string) error) error {
	p := pass{columns: columns, each: each, bareTabs: s.BareTabs, comments: s.Comments, watch: func(int64) error { return nil }}
	if err := p.readFrom(bytes.NewReader(content), int64(len(content))); err != nil {
		return inFile(path, err)
	}
	return nil
}

// Header returns the names of all the columns of a table that has the required ones.
func Header(path string, columns []Column) ([]string, error) {
	files, err := parts(path)
	if err != nil {
		return nil, err
	}
	found := errors.New("found")
	p := pass{columns: columns, watch: func(int64) error { return found }} // It is first told before the first row.
	if err := p.read(files[0]); !errors.Is(err, found) {
		return nil, inFile(files[0].path, err)
	}
	for i, name := range p.header {
		p.header[i] = strings.TrimFunc(name, isPadding)
	}
	return p.header, nil
}

func inFile(path string, err error) error {
	if placed, ok := errors.AsType[*placeError](err); ok {
		return fmt.Errorf("%s, %w", path, placed)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// pass is the reading of one file.
type pass struct {
	columns            []Column
	each               func(row []string) error
	watch              func(read int64) error
	bareTabs, comments bool
	// header is set once it is found.
	header []string
}

// watchEvery is the number of rows between two reports of progress.
const watchEvery = 1 << 14

func (p *pass) read(part part) error {
	file, err := os.Open(part.path)
	if err != nil {
		return errors.Unwrap(err) // Scan adds the path.
	}
	defer file.Close()
	return p.readFrom(file, part.size)
}

type source interface {
	io.Reader
	io.ReaderAt
}

// readFrom goes by a file's first bytes, since names are often wrong.
func (p *pass) readFrom(file source, size int64) (err error) {
	counted := &countingReader{reader: file}
	raw := bufio.NewReaderSize(counted, 1<<16)
	magic, _ := raw.Peek(4) // A failed read fails again below.
	switch {
	case bytes.HasPrefix(magic, []byte("PAR1")):
		err = p.readParquet(file, size)
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")), bytes.HasPrefix(magic, []byte("\xd0\xcf\x11\xe0")):
		err = errors.New(`this is a workbook or a zip archive: unpack it, or save it as "CSV UTF-8"`)
	default:
		err = p.readText(raw, counted)
	}
	if err != nil {
		return err
	}
	return p.watch(size)
}

// deliver cleans the wanted cells of a row and hands them on.
func (p *pass) deliver(row []string) error {
	for i, cell := range row {
		if isClean(cell) {
			continue
		}
		if !utf8.ValidString(cell) {
			return fmt.Errorf(`the %s is not UTF-8 text: save the file as "CSV UTF-8"`, p.columns[i].names[0])
		}
		row[i] = norm.NFC.String(strings.TrimFunc(cell, isPadding))
	}
	return p.each(row)
}

// isPadding covers spaces, the NULs of fixed-width exports, and zero-width marks.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == '\ufeff' || r == '\u200b'
}

// isClean is the quick way past nearly every cell: ASCII with no padding.
func isClean(s string) bool {
	var bits byte
	for _, b := range []byte(s) {
		bits |= b
	}
	return s == "" || bits < utf8.RuneSelf && s[0] > ' ' && s[len(s)-1] > ' '
}

func hasText(cells []string) bool {
	if len(cells) > 0 && cells[0] != "" && cells[0][0] > ' ' && cells[0][0] < utf8.RuneSelf {
		return true
	}
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimLeftFunc(cell, isPadding) != "" })
}

// placeError is an error at a line of text or a row of Parquet.
type placeError struct {
	unit   string
	number int64
	err    error
}

func atLine(line int, err error) error { return &placeError{"line", int64(line), err} }

func (e *placeError) Error() string { return fmt.Sprintf("%s %d: %v", e.unit, e.number, e.err) }
func (e *placeError) Unwrap() error { return e.err }

type countingReader struct {
	reader io.Reader
	count  atomic.Int64
}

func (c *countingReader) Read(buffer []byte) (int, error) {
	n, err := c.reader.Read(buffer)
	c.count.Add(int64(n))
	return n, err
}
