package skeleton

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/internal/report"
)

var (
	wordPattern = regexp.MustCompile(`[A-Z]+[a-z][a-z0-9]*|[A-Z][A-Z0-9]*|[a-z][a-z0-9]*`)
	acronymEnd  = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	// directive matches what a compiler or a test runner acts on even inside a comment.
	directive = regexp.MustCompile(`(\+)(build)|(@)(ts-|jest-|vitest-|jsx|flow)|(\\)(u)|(coding)([:=])`)
	shellSafe = regexp.MustCompile(`^[\w./=:-]+$`)
)

// words splits an identifier into lower-case ASCII words, which every language and file system takes.
func words(name string) []string {
	parts := wordPattern.FindAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), -1)
	for i, part := range parts {
		parts[i] = strings.ToLower(part)
	}
	return parts
}

func camel(parts []string) string {
	var name strings.Builder
	for _, part := range parts {
		name.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return name.String()
}

// plain makes the project's text safe to stand in a line comment of any language.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(own+key, r) {
			return ' '
		}
		return r
	}, text)
	text = directive.ReplaceAllString(text, "$1$3$5$7 $2$4$6$8")
	return strings.Join(strings.Fields(text), " ")
}

// wrap breaks text into comment lines, and cuts it short past a few of them.
func wrap(marker, text string) []string {
	const width, mostRunes = 96, 600
	var lines []string
	for _, word := range strings.Fields(plain(report.Clip(text, mostRunes))) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, marker+" "+word)
		}
	}
	return lines
}

func commented(marker, code string) string {
	return marker + " " + strings.ReplaceAll(code, "\n", "\n"+marker+" ")
}

func shellWord(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// shellPath keeps a relative path from being read as a flag.
func shellPath(file string) string {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return shellWord(file)
}

// within makes a command run in dir.
func within(dir, command string) string {
	if dir == "." {
		return command
	}
	return "cd " + shellWord("./"+dir) + " && " + command
}

// below spells file from dir, which is above it.
func below(dir, file string) string {
	if dir == file {
		return "."
	}
	return strings.TrimPrefix(file, dir+"/")
}
