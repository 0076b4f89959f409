// Package textfile reads text as people save it: in UTF-8, or in UTF-16 with a byte order mark, and with LF or CR LF.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge marks input past its limit.
var ErrTooLarge = errors.New("too large")

// ReadFile reads and decodes the file at path, refusing more than limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := Read(file, limit)
	if errors.Is(err, ErrTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return text, err
}

// Read reads and decodes r, refusing more than limit bytes.
func Read(r io.Reader, limit int64) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(raw)) > limit {
		return nil, fmt.Errorf("%w: the limit is %s", ErrTooLarge, Size(limit))
	}
	return Decode(raw), nil
}

// Size spells a byte count for a message.
func Size(n int64) string {
	switch {
	case n >= 1<<20 && n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n >= 1<<10 && n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Decode returns raw as UTF-8 with LF line ends. A byte order mark says which encoding it has, and is dropped.
func Decode(raw []byte) []byte {
	// These decoders return no error: they replace what is invalid.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if bytes.IndexByte(text, '\r') < 0 {
		return text // ReplaceAll would copy it.
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
