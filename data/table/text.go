package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// maxTitleLines is how far down a header is looked for.
const maxTitleLines = 100

var separators = []rune{',', ';', '\t', '|'}

func (p *pass) readText(raw *bufio.Reader, counted *countingReader) error {
	text, err := Unpack(raw)
	if err != nil {
		return err
	}
	lines := newLines(text)
	lines.comments = p.comments
	layout, err := findHeader(lines, p.columns)
	if err != nil {
		return err
	}
	p.header = slices.Clone(layout.cells)
	lines.keepsCR = lines.endedWithLF
	mend := func(line []byte) []byte { return trimAfterQuotes(line, layout.separator) }
	if p.bareTabs && layout.separator == '\t' && !strings.Contains(lines.Text(), `"`) {
		mend = quoteBareTabs
	}

	// Unpacking takes as long as parsing, so the two run side by side.
	body, sink := io.Pipe()
	var unpacking sync.WaitGroup
	unpacking.Go(func() { sink.CloseWithError(lines.copyTo(sink, mend)) })
	defer unpacking.Wait()
	defer body.Close()
	return p.readRows(body, layout, counted)
}

// layout is what the header says about a text table.
type layout struct {
	header
	separator rune
	line      int
}

// findHeader takes the first line that, split by some separator, names every required column.
func findHeader(lines *lines, columns []Column) (layout, error) {
	best, empty := layout{header: matchHeader(nil, columns)}, true
	for lines.number < maxTitleLines && lines.next() {
		if slices.Contains(lines.Bytes(), 0) {
			return layout{}, noHeader(`this is not UTF-8 text, nor UTF-16 with a byte-order mark: save it as "CSV UTF-8"`)
		}
		for i, separator := range separators {
			if i > 0 && !bytes.ContainsRune(lines.Bytes(), separator) {
				continue
			}
			mended := trimAfterQuotes(lines.line(), separator)
			cells, _ := newCSVReader(bytes.NewReader(mended), separator).Read() // A line that fails is no header.
			empty = empty && !hasText(cells)
			candidate := layout{matchHeader(cells, columns), separator, lines.number}
			if cmp.Or(len(best.missing)-len(candidate.missing), candidate.found-best.found) > 0 {
				best = candidate
			}
		}
		if len(best.missing) == 0 {
			break
		}
	}
	switch err := best.check(); {
	case errors.Is(lines.err(), errLongRow):
		return layout{}, noHeader("%v", lines.err())
	case lines.err() != nil:
		return layout{}, lines.err()
	case empty:
		return layout{}, noHeader("the file is empty: it needs a header with %s, and rows below it", strings.Join(best.missing, ", "))
	case err != nil:
		return layout{}, atLine(max(best.line, 1), err)
	}
	return best, nil
}

func (p *pass) readRows(body io.Reader, layout layout, counted *countingReader) error {
	records, row := newRecords(body, layout.separator), make([]string, len(p.columns))
	for count := 0; ; count++ {
		if count%watchEvery == 0 {
			if err := p.watch(counted.count.Load()); err != nil {
				return err
			}
		}
		record, err := records.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongRow) && record != nil:
		case err != nil:
			return err
		case !hasText(record) || slices.Equal(record, layout.cells): // Joined files repeat their header.
			continue
		case records.spansLines && slices.ContainsFunc(record, layout.holdsRow):
			err = errors.New("a quote opens here and takes in the rows below: close it or remove it")
		default:
			if err = layout.pick(record, p.columns, row); err == nil {
				err = p.deliver(row)
			}
		}
		if err != nil {
			return atLine(layout.line+records.line, err)
		}
	}
}

// pick copies the wanted cells of a record to row, unless they may have slipped from their columns.
func (l *layout) pick(record []string, columns []Column, row []string) error {
	if len(record) > len(l.cells) && hasText(record[len(l.cells):]) {
		return fmt.Errorf("the row has %d cells and the header %d: put quotes around a value that holds %q, or in R write with row.names=FALSE", len(record), len(l.cells), l.separator)
	}
	for i, at := range l.at {
		switch {
		case at >= 0 && at < len(record):
			row[i] = record[at]
		case columns[i].optional:
			row[i] = ""
		default:
			return fmt.Errorf("the row has %d of the header's %d cells, and no %s: complete it or remove it", len(record), len(l.cells), columns[i].names[0])
		}
	}
	return nil
}

// holdsRow reports whether a cell's later lines look like rows that an open quote has swallowed.
func (l *layout) holdsRow(cell string) bool {
	_, later, _ := strings.Cut(cell, "\n")
	return later != "" && (strings.HasSuffix(later, "\n") || strings.Contains(later, `"`)) &&
		strings.Count(later, string(l.separator)) >= len(l.cells)-1
}
