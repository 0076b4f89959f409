package runner

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCleanKeepsWhatATerminalWouldShow(t *testing.T) {
	log, _ := Clean([]byte("##[group]Run tests\n10%\r100%\r\n\x1b]8;;file:///a\x07a_test.go\x1b]8;;\x07\n##[error]\x1b[31mFAIL\x1b[0m"))
	assert.Equal(t, "Run tests\n100%\na_test.go\nFAIL\n", log)
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"\ufeff2026-03-04T05:06:07.1Z \x1b[31mFAIL\x1b[0m\r\n", "\xff\xfeo\x00k\x00", "job\tstep\t2026-03-04T05:06:07Z caf\xe9\r1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		log, _ := Clean(raw)
		require.True(t, utf8.ValidString(log))
		require.NotContains(t, log, "\r")
	})
}
