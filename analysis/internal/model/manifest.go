package model

import (
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

// dependency is a library that the product needs, as opposed to its tests or its build.
type dependency struct {
	name  string
	place report.Place
}

// manifest is a kind of file that lists dependencies. They are found as text, which gives each its line, and also
// serves the manifests that are programs.
type manifest struct {
	file string
	// entry captures a dependency's name.
	entry *regexp.Regexp
	// ignored matches the parts that list no dependency of the product, if there can be any.
	ignored *regexp.Regexp
}

var (
	// requirement matches "redis>=5" in a list and redis = "5" in a table.
	requirement = regexp.MustCompile(`(?m)^\s*([\w-]+)(?:\.workspace)?\s*=\s*["{t]|["']([\w-]+)(?:\[[\w, -]*\])?\s*(?:[<>=~!]=?\s*\d|["'])`)
	gradleEntry = regexp.MustCompile(`(?m)^\s*(?:implementation|api|compile|runtimeOnly)\W+([\w.-]+):`)
	// These are tables for development, and lists of other things.
	tomlIgnored = regexp.MustCompile(`(?m)^\[[^\]\n]*(dev|test|lint|mypy|ruff|doc|hatch|tox|features|groups)[^\]\n]*\].*\n(?:(?:[^\[\n].*)?\n)*|` +
		`(?s:\b(keywords|categories|packages|dev|tests?|tests_require)["']?\s*[=:]\s*\[.*?\])|\bname\s*=.*`)
)

var manifests = []manifest{
	{"go.mod", regexp.MustCompile(`(?m)^(?:require)?\s+(\S+) v\S+$`), nil},
	{"package.json", regexp.MustCompile(`"([@\w./-]+)"\s*:\s*"`), regexp.MustCompile(`"(devDependencies|scripts|overrides|resolutions|bin)"\s*:\s*\{(?:"[^"]*"|[^"}])*\}`)},
	{"pyproject.toml", requirement, tomlIgnored},
	{"setup.py", requirement, tomlIgnored},
	{"requirements.txt", regexp.MustCompile(`(?m)^([\w-]+)`), nil},
	{"Cargo.toml", requirement, tomlIgnored},
	{"pom.xml", regexp.MustCompile(`<dependency>\s*<groupId>([^<]+)</groupId>`), regexp.MustCompile(`<dependency>(?:\s*<\w+>[^<]*</\w+>)*?\s*<scope>test</scope>`)},
	{"build.gradle", gradleEntry, nil},
	{"build.gradle.kts", gradleEntry, nil},
}

// dependenciesAbove reads the manifests of the nearest folder that has any, at or above each of the folders.
func dependenciesAbove(head *source.Tree, folders []string) []dependency {
	var all []dependency
	seen := map[string]bool{}
	for _, dir := range folders {
		for found := false; !found && !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			for _, m := range manifests {
				if text, err := head.Text(path.Join(dir, m.file)); err == nil {
					all, found = append(all, m.read(path.Join(dir, m.file), string(text))...), true
				}
			}
		}
	}
	return all
}

func (m manifest) read(file, text string) []dependency {
	if m.ignored != nil {
		text = m.ignored.ReplaceAllStringFunc(text, func(part string) string { return strings.Repeat("\n", strings.Count(part, "\n")) })
	}
	var all []dependency
	line, counted := 1, 0
	for _, match := range m.entry.FindAllStringSubmatchIndex(text, -1) {
		// Of two alternatives, the one that did not match is at -1.
		start, end := max(match[2], match[len(match)-2]), max(match[3], match[len(match)-1])
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		all = append(all, dependency{text[start:end], report.Place{File: file, Line: line}})
	}
	return all
}
