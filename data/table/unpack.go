package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Unpack returns a file's content, unpacked if it is gzipped.
func Unpack(raw *bufio.Reader) (io.Reader, error) {
	if magic, _ := raw.Peek(2); string(magic) != "\x1f\x8b" { // A failed read fails again later.
		return raw, nil
	}
	unpacked, err := gzip.NewReader(raw)
	return gzipReader{unpacked}, explainGzip(err)
}

type gzipReader struct{ io.Reader }

func (g gzipReader) Read(buffer []byte) (int, error) {
	n, err := g.Reader.Read(buffer)
	return n, explainGzip(err)
}

// explainGzip hides the cause of a torn file's error, which a reader could take for the end of its data.
func explainGzip(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return fmt.Errorf("the gzip file is cut off or damaged (%s): copy or download it again", err.Error())
	}
	return err
}

// AsUTF8 reads text as its byte-order mark says, or else as it is.
func AsUTF8(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}
