package script

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

func TestJestJUnitUnderAnyTemplates(t *testing.T) {
	const stack = "Error: no\n    at Object.toBe (/ci/till.test.js:3:9)\n"
	for want, c := range map[string]junit.Case{
		"/ci/till.test.js | till open rings | failure": {Class: "till › open", Name: "rings", Text: stack},
		"till.test.js | till rings | failure":          {Class: "till.test.js", Name: "till rings", Text: stack},
		"src/till.test.js | till rings | failure":      {Suite: "src/till.test.js", Class: "till rings", Name: "rings", Text: "thrown: 1"},
		"b.test.js |  | build":                         {Class: "Test suite failed to run", Name: "b.test.js", Text: "  ● Test suite failed to run\n\n  SyntaxError"},
		"c.test.js |  | build":                         {Class: "Test suite failed to run c.test.js", Name: "Test suite failed to run c.test.js", Text: "SyntaxError"},
	} {
		c.Report, c.Failed = "jest tests", true
		require.Empty(t, readVitestJUnit([]junit.Case{c}))
		found := readJestJUnit([]junit.Case{c})
		require.Len(t, found, 1, want)
		require.Equal(t, want, fmt.Sprintf("%s | %s | %s", found[0].Package, found[0].Test, found[0].Kind))
		require.NotContains(t, found[0].Message, "●")
	}
}

func TestAWorkspaceTellsFilesOfOneNameApart(t *testing.T) {
	const log = "PASS ./a.test.js\nTests: 1 passed\nFAIL ./a.test.js\n  ● adds\n\n    no\n      at f (a.test.js:4:1)\nTests: 1 failed\n" +
		"npm error workspace @shop/web@1.0.0\nnpm error location /ci/apps/web\n"
	found := jest.readLog(log)
	require.Len(t, found, 1)
	require.Equal(t, "web/a.test.js", found[0].Package)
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

func TestTheTasksOfAMonorepoAreReadApart(t *testing.T) {
	const log = `web: FAIL src/a.test.js
api: FAIL b.test.js
web:   ● adds
api:   ● parses
web:
api:     no token
web:     too few
api:       at f (b.test.js:9:1)
web:       at f (src/a.test.js:4:1)
web: Seed:        7
`
	for _, form := range []string{"%s:", "@shop/%s:test:unit:", "packages/%s test:"} {
		labelled := strings.NewReplacer("web:", fmt.Sprintf(form, "web"), "api:", fmt.Sprintf(form, "api")).Replace(log)
		var found []string
		for _, s := range jest.readLog(labelled) {
			found = append(found, fmt.Sprintf("%s: %s %v seed %s", s.Test, s.Message, s.Places, s.Seed))
		}
		want := []string{"adds: too few [{src/a.test.js 4}] seed 7", "parses: no token [{b.test.js 9}] seed "}
		if strings.HasPrefix(form, "packages/") {
			want = []string{"adds: too few [{packages/web/src/a.test.js 4}] seed 7", "parses: no token [{packages/api/b.test.js 9}] seed "}
		}
		require.Equal(t, want, found, form)
	}
}

func FuzzParseScript(f *testing.F) {
	f.Add(`cross-env A="b c" node --inspect node_modules/.bin/jest -c 'x.js'`)
	f.Add("npm run -s test")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		manifest, err := json.Marshal(map[string]any{"scripts": map[string]string{"test": line}})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o600))
		if c, ok := jest.parse([]string{"npm", "test"}, dir, 0); ok {
			require.NotEmpty(t, c.node)
		}
	})
}
