package textfile

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const clean = "name: café\nquote: “x”\n"
	for name, saved := range map[string]encoding.Encoding{
		"utf-8":     unicode.UTF8,
		"utf-8 bom": unicode.UTF8BOM,
		"utf-16le":  unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf-16be":  unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n"} {
			raw, err := saved.NewEncoder().String(strings.ReplaceAll(clean, "\n", end))
			require.NoError(t, err)
			require.Equal(t, clean, string(Decode([]byte(raw))), "%s with %q", name, end)
		}
	}
}

func TestAStrayByteSpoilsOnlyItself(t *testing.T) {
	require.Equal(t, "caf\ufffd “x”\n", string(Decode([]byte("caf\xe9 “x”\r\n"))))
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	_, err := Read(strings.NewReader(strings.Repeat("x", 1024)), 1024)
	require.NoError(t, err)
	_, err = Read(strings.NewReader(strings.Repeat("x", 1025)), 1024)
	require.EqualError(t, err, "too large: the limit is 1 KiB")
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\r\nb", "\xff\xfea\x00", "\x00\x00\xfe\xff\x00", "caf\xe9\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		require.True(t, utf8.Valid(Decode(raw)) || bytes.HasPrefix(raw, []byte("\ufeff")))
	})
}
