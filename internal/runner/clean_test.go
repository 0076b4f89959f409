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

func TestCleanTakesOffAContainersPrefix(t *testing.T) {
	for raw, want := range map[string]string{
		"tests-1  | a\ndb-1     | ready\ntests-1  |     b\ntests-1  |\n":         "a\n    b\n\nready\n",
		"Attaching to db, suite\nsuite  | a\n":                                   "Attaching to db, suite\na\n",
		"suite  | a\nsuite  | b\n":                                               "a\nb\n",
		"2026-03-04T05:06:07Z app_tests_1  | 2026-03-04T05:06:07.123456789Z a\n": "a\n",
		"[pod/tests-x7k/main] a\n":                                               "a\n",
		"2026-03-04T05:06:07.1Z stdout F a\n":                                    "a\n",
		"#9 1.250 a\n#9 1.251     b\n1.251     b\n":                              "\na\n    b\n",
		"[CI/test]   | a\n":                                                      "a\n",
		"Coverage\nFile     | Lines\nindex.js |   100\n12 | let x = 1;\n1.5 s\n": "Coverage\nFile     | Lines\nindex.js |   100\n12 | let x = 1;\n1.5 s\n",
	} {
		log, _ := Clean([]byte(raw))
		assert.Equal(t, want, log, raw)
	}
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
