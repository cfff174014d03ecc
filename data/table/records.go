package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.LazyQuotes = true                    // 5" needle
	reader.TrimLeadingSpace = separator != '\t' // It would take a tab for a space.
	return reader
}

// records yields the cells of each row of a text whose lines end with LF. Most lines have no
// quote, and to cut those at their separators takes a third of the time of encoding/csv.
type records struct {
	// The allowance is renewed for each row, so an open quote cannot fill the memory.
	allowance *io.LimitedReader
	// quoted reads from text, and buffers nothing of its own.
	text      *bufio.Reader
	quoted    *csv.Reader
	separator byte
	cells     []string

	// line is where the last record starts, from 1. Of the lines so far, quoted has read some and not the others.
	line, quotedLines, plainLines int
	spansLines                    bool
}

func newRecords(body io.Reader, separator rune) *records {
	r := &records{allowance: &io.LimitedReader{R: bufio.NewReaderSize(body, chunkBytes)}, separator: byte(separator)}
	r.text = bufio.NewReader(r.allowance)
	r.quoted = newCSVReader(r.text, separator)
	return r
}

// next returns a record, which holds until the next call. One that is too long comes with errLongRow.
func (r *records) next() ([]string, error) {
	r.allowance.N = MaxRowBytes + 1
	buffered, _ := r.text.Peek(r.text.Buffered())
	if end := bytes.IndexByte(buffered, '\n'); end >= 0 && bytes.IndexByte(buffered[:end], '"') < 0 {
		r.plainLines++
		r.line, r.spansLines = r.plainLines+r.quotedLines, false
		r.cut(string(buffered[:end]))
		_, err := r.text.Discard(end + 1)
		return r.cells, err
	}
	record, err := r.quoted.Read()
	if errors.Is(err, io.EOF) && r.allowance.N == 0 {
		return nil, nil // Only blank lines so far.
	} else if err != nil {
		return nil, err
	}
	first, _ := r.quoted.FieldPos(0)
	last, _ := r.quoted.FieldPos(len(record) - 1)
	r.line, r.spansLines = r.plainLines+first, first != last || strings.Contains(record[len(record)-1], "\n")
	r.quotedLines = last + strings.Count(record[len(record)-1], "\n")
	if r.allowance.N == 0 {
		return record, errLongRow
	}
	return record, nil
}

func (r *records) cut(line string) {
	cells, start := r.cells[:0], 0
	for i := range len(line) {
		if line[i] == r.separator {
			cells, start = append(cells, line[start:i]), i+1
		} else if i == start && line[i] == ' ' && r.separator != '\t' {
			start++
		}
	}
	cells = append(cells, line[start:])
	r.cells = cells
}
