// Package config reads a repository's optional settings file.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// Path is where the settings are, from the repository root.
const Path = ".github/dtplan.yml"

const (
	otherPath = ".github/dtplan.yaml"
	sizeLimit = 256 << 10
	version   = 1
)

// When says when the bot may comment.
type When string

// The values of the comment setting.
const (
	Always    When = "always"
	WhenAsked When = "when-asked"
	Never     When = "never"
)

// Config is a repository's settings.
type Config struct {
	// Ignore holds patterns of paths that are not planned.
	Ignore []string
	// Disable names rules that are turned off.
	Disable []string
	// Claims holds patterns of further files to read claims from.
	Claims []string
	// Effects maps the repository's own calls, such as store.Flush, to kinds of effect.
	Effects       map[string]string
	Comment       When
	MinConfidence report.Confidence
	// Drafts says whether draft pull requests are planned without being asked.
	Drafts bool
	Tests  []TestCommand
	// Reset is a shell command that clears outside state between two runs of a test.
	Reset string
	// TrackingIssues says whether a proven flake gets an issue.
	TrackingIssues bool
}

// TestCommand is the shell command that runs the tests under a path pattern.
type TestCommand struct {
	Path, Run string
}

// Error is a fault in the settings file, which only its author can mend.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// defaults is the settings of a repository that has no file.
func defaults() Config {
	return Config{Comment: Always, MinConfidence: report.Medium}
}

// Load reads the settings of the repository in tree. A fault in the file is an *Error.
func Load(tree fs.FS) (Config, error) {
	for _, name := range []string{Path, otherPath} {
		text, err := read(tree, name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case errors.Is(err, textfile.ErrTooLarge):
			return defaults(), &Error{File: name, Message: err.Error()}
		case err != nil:
			return defaults(), fmt.Errorf("reading the settings: %w", err)
		}
		return parse(name, text)
	}
	return defaults(), nil
}

// Text returns the settings file as it stands, or nil.
func Text(tree fs.FS) []byte {
	text, err := read(tree, Path)
	if err != nil {
		text, _ = read(tree, otherPath)
	}
	return text
}

func read(tree fs.FS, name string) ([]byte, error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.Read(file, sizeLimit)
}

// Ignores reports whether the settings leave a file out of plans.
func (c Config) Ignores(file string) bool {
	return MatchAny(c.Ignore, file)
}

// TestCommand returns the first test command whose pattern holds path, or "". The root is ".".
func (c Config) TestCommand(path string) string {
	for _, test := range c.Tests {
		if match(test.Path, path) {
			return test.Run
		}
	}
	return ""
}

// MatchAny reports whether one of the settings' path patterns holds path.
func MatchAny(patterns []string, path string) bool {
	for _, pattern := range patterns {
		if match(pattern, path) {
			return true
		}
	}
	return false
}

// match follows .gitignore: a folder stands for all that it holds, and a pattern without a slash matches at any depth.
func match(pattern, path string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") && pattern != "." && pattern != "" {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "." || pattern == "" {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}
