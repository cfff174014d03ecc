package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

var errLongRow = fmt.Errorf("the row is longer than %d MiB, which is the limit: look for a quote that is never closed", MaxRowBytes>>20)

// lines yields a text's lines as UTF-8, whichever of LF, CRLF and CR ends them.
type lines struct {
	*bufio.Scanner
	number int
	// endedWithLF is of the last line. Where the header does, a bare CR below it is text.
	endedWithLF, keepsCR bool
	// comments makes a line that starts with # blank. A spreadsheet may have put it in quotes.
	comments bool
}

func newLines(raw io.Reader) *lines {
	l := &lines{Scanner: bufio.NewScanner(AsUTF8(raw))}
	l.Buffer(make([]byte, 1<<16), MaxRowBytes)
	l.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	searched := line
	if advance == 0 && len(data) > 0 {
		searched = data[:len(data)-1] // A last CR may be half of a CRLF.
	}
	end := bytes.IndexByte(searched, '\r')
	if l.endedWithLF = end < 0; l.endedWithLF || l.keepsCR {
		return advance, line, err
	}
	return end + 1, data[:end], nil
}

// line is the last line that next found.
func (l *lines) line() []byte {
	if l.comments && bytes.HasPrefix(bytes.TrimLeft(l.Bytes(), ` "`), []byte("#")) {
		return nil
	}
	return l.Bytes()
}

func (l *lines) next() bool {
	l.number++
	// After a failed read the scanner still yields the torn last line.
	return l.Scan() && l.Err() == nil
}

func (l *lines) err() error {
	if errors.Is(l.Err(), bufio.ErrTooLong) {
		return atLine(l.number, errLongRow)
	}
	return l.Err()
}

// copyTo writes the remaining lines, each mended and ended with LF.
func (l *lines) copyTo(w io.Writer, mend func([]byte) []byte) error {
	out := bufio.NewWriterSize(w, chunkBytes)
	for l.next() {
		_, _ = out.Write(mend(l.line())) // The error stays, for WriteByte to report.
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
	if err := l.err(); err != nil {
		return err
	}
	return out.Flush()
}

// chunkBytes is how much text passes at a time from the goroutine that unpacks it to the one that parses it.
const chunkBytes = 1 << 16

// paddedQuote matches spaces between a closing quote and each separator, or the end of the line.
var paddedQuote = func() map[rune]*regexp.Regexp {
	patterns := map[rune]*regexp.Regexp{}
	for _, separator := range separators {
		patterns[separator] = regexp.MustCompile(fmt.Sprintf(`((?:^|[^"])(?:"")*"|(?:^|[%c]) *"") +([%[1]c]|$)`, separator))
	}
	return patterns
}()

// trimAfterQuotes removes the spaces after a closing quote, which no option of encoding/csv allows.
func trimAfterQuotes(line []byte, separator rune) []byte {
	if !bytes.Contains(line, []byte(`" `)) {
		return line
	}
	return paddedQuote[separator].ReplaceAll(line, []byte("$1$2"))
}

// quoteBareTabs quotes each cell of a tab-separated line, so that its own quotes stay text.
func quoteBareTabs(line []byte) []byte {
	if !bytes.Contains(line, []byte(`"`)) {
		return line
	}
	line = bytes.ReplaceAll(line, []byte(`"`), []byte(`""`))
	return fmt.Appendf(nil, `"%s"`, bytes.ReplaceAll(line, []byte("\t"), []byte("\"\t\"")))
}
