package config

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

func load(text string) (Config, error) {
	return Load(fstest.MapFS{Path: {Data: []byte(text)}})
}

func TestVersionOneAlwaysOpens(t *testing.T) {
	raw, err := os.ReadFile("testdata/version1.yml")
	require.NoError(t, err)
	want := Config{
		Ignore: []string{"gen/", "*.pb.go"}, Disable: []string{"decision-changed"}, Claims: []string{"spec/*.adoc"},
		Effects: map[string]string{"store.Flush": "sync"}, Comment: WhenAsked, MinConfidence: report.High, Drafts: true,
		Tests: []TestCommand{{"web/", "npx vitest run"}, {".", "go test ./..."}}, Reset: "make reset-db", TrackingIssues: true,
	}
	for _, text := range []string{string(raw), "\ufeff" + strings.ReplaceAll(string(raw), "\n", "\r\n"), "---\n" + string(raw)} {
		got, err := load(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assert.Equal(t, "npx vitest run", want.TestCommand("web/a/b.test.ts"))
	assert.Equal(t, "go test ./...", want.TestCommand("store"))
}

func TestNothingSetMeansTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# later\n", "---\n", "ignore:\n"} {
		got, err := load(text)
		require.NoError(t, err)
		assert.Equal(t, defaults(), got)
	}
	got, err := Load(fstest.MapFS{otherPath: {Data: []byte("drafts: yes")}})
	require.NoError(t, err)
	assert.True(t, got.Drafts)
}

func TestFaultsGivePlaceValueAndNextStep(t *testing.T) {
	for text, want := range map[string]string{
		"drafts: true\nmin_confidence: low": `.github/dtplan.yml:2: unknown key "min_confidence"; did you mean "min-confidence"?`,
		"comment: sometimes":                `choose one of: always, never, when-asked`,
		"effects:\n  a.B: synk":             `:2: unknown effect "synk"; did you mean "sync"?`,
		"ignore:\n  - *.go":                 `quote a value that starts with *`,
		"ignore: ['!a']":                    `cannot be negated`,
		`ignore: ['a\b']`:                   `separate folders with /`,
		"ignore: ['[a']":                    `is not a path pattern`,
		"drafts: true\ndrafts: false":       `:2: "drafts" is already set on line 1`,
		"drafts: maybe":                     `neither true nor false`,
		"future: 1\nversion: 2":             `:2: version "2" is not known`,
		"tests:\n  - path: a":               `:2: this entry of tests has no command`,
		"drafts: true\n---\ndrafts: false":  `a second YAML document`,
		"- a":                               `must be lines of "key: value"`,
		strings.Repeat("#\n", sizeLimit):    `the limit is 256 KiB`,
	} {
		_, err := load(text)
		var fault *Error
		require.ErrorAs(t, err, &fault, want)
		assert.Contains(t, fault.Error(), want)
	}
}

func TestPatternsFollowGitignore(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"gen", "a/gen/x.go", true}, {"gen/", "gen/x.go", true}, {"/gen", "a/gen/x.go", false}, {"./gen", "gen/x.go", true},
		{"*.pb.go", "a/b.pb.go", true}, {"a/*.go", "a/b/c.go", false}, {"a/**/c.go", "a/b/c.go", true}, {"gen", "general/x.go", false},
	} {
		assert.Equal(t, c.want, MatchAny([]string{c.pattern}, c.path), "%s on %s", c.pattern, c.path)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("ignore: &a [x/]\nclaims: *a\ntests:\n  - {path: a, run: b}\neffects: {a.B: sync}\n")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := load(text)
		if err != nil {
			require.ErrorAs(t, err, new(*Error))
		}
		settings.Ignores("a/b/c.go")
	})
}
