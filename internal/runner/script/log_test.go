package script

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
)

func TestJestJUnitTakesTheFileFromTheStack(t *testing.T) {
	symptoms := readJestJUnit([]junit.Case{{Class: " adds", Name: " adds", Failed: true,
		Text: "Error: no\n    at add (/ci/src/sum.js:2:9)\n    at Object.<anonymous> (/ci/src/sum.test.js:7:3)\n"}})
	require.Len(t, symptoms, 1)
	require.Equal(t, "adds", symptoms[0].Test)
	require.Equal(t, []report.Place{{File: "/ci/src/sum.test.js", Line: 7}}, symptoms[0].Places)
}

func TestParseFollowsPlainScripts(t *testing.T) {
	dir := t.TempDir()
	manifest := "\uFEFF" + `{"scripts": {"test": "cross-env TZ=UTC npm run unit", "unit": "jest -c 'a b.js'", "all": "eslint . && jest"}}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "package.json"), []byte(manifest), 0o600))
	c, ok := jest.parse([]string{"npm", "test", "--", "--randomize"}, dir, 0)
	require.True(t, ok)
	require.Equal(t, []string{"-c", "a b.js", "--randomize"}, c.args)
	require.Equal(t, []string{"TZ=UTC"}, c.set)
	_, ok = jest.parse([]string{"yarn", "all"}, dir, 0)
	require.False(t, ok, "only a shell can tell what this starts")
	_, ok = vitest.parse([]string{"npm", "test"}, dir, 0)
	require.False(t, ok)
}

func FuzzReadLog(f *testing.F) {
	f.Add("FAIL a.test.js\n  ● a › b\n\n    boom\n      at f (a.test.js:1:2)\nSeed: -4\nTests: 1 failed\n")
	f.Add("⎯⎯ Failed Tests 2 ⎯⎯\n FAIL  a.test.ts > b\n FAIL  a.test.ts [ a.test.ts ]\nError: x\n ❯ a.test.ts:3:4\n⎯⎯ Unhandled Rejection ⎯⎯\n")
	f.Fuzz(func(t *testing.T, log string) {
		for _, framework := range []*framework{jest, vitest} {
			for _, symptom := range framework.readLog(log) {
				require.NotEmpty(t, symptom.Package)
				require.NotEmpty(t, framework.rerun(symptom))
			}
		}
	})
}
