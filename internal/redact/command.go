package redact

import (
	"regexp"
	"strings"

	"github.com/google/shlex"
)

var (
	// shellWord also reads a script that no shell would, since part of one is all that a report may have.
	shellWord    = regexp.MustCompile(`(?s)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>'"\\])+`)
	shellComment = regexp.MustCompile(`(?m)(?:^|\s)#[^\n"]*$`)
	assignment   = regexp.MustCompile(`(?s)^(-{0,2}[A-Za-z_][\w.-]*)=(.+)$`)
	header       = regexp.MustCompile(`^([\w-]+): +(?:(?i:bearer|basic|token) +)?(.+)$`)
	takesScript  = regexp.MustCompile(`^-[a-z]*c$`)
	bareWord     = regexp.MustCompile(`^[A-Za-z0-9][\w+=-]*$`)
	// What chooses the tests and their order must stay, however it looks.
	selection = regexp.MustCompile(`(?i)test|seed|shuffle|^-+(?:run|skip|k|t|focus|filter|force|grep|tags|features|package|p)$`)
	// shortFlag matches the usual programs whose password has a flag of one letter.
	shortFlag = regexp.MustCompile(`\b(?:(?:login|mysql\w*|mariadb|mongo\w*|sshpass)\b[^\n;&|]*? -p ?|redis-cli\b[^\n;&|]*? -a |curl\b[^\n;&|]*? (?:-u|--user) ['"]?[^\s:]*:)` +
		`('[^']+'|"[^"]+"|[^\s'";&|-][^\s'";&|]*)`)
)

// AddCommand learns the secrets in a shell line or script: the values of variables, flags and headers that are named
// like a secret, and words that look random.
func (s *Secrets) AddCommand(script string) {
	for _, match := range shortFlag.FindAllStringSubmatch(script, -1) {
		s.Add("", unquote(match[1]))
	}
	previous := ""
	for _, word := range splitWords(script) {
		several := len(word) < len(script) && strings.ContainsAny(word, " \n")
		if several {
			s.AddCommand(word)
		}
		if !several || !takesScript.MatchString(previous) {
			s.addWord(previous, word)
		}
		previous = word
	}
}

func (s *Secrets) addWord(previous, word string) {
	s.addShapes(word)
	if value, masks := strings.CutPrefix(word, "::add-mask::"); masks {
		s.Add("", value)
	} else if match := header.FindStringSubmatch(word); match != nil && IsSecretName(match[1]) {
		s.Add("", match[2])
	} else if takesSecret(previous) && !strings.HasPrefix(word, "-") && !isPath(word) && !strings.Contains(word, "::") {
		s.Add(previous, word)
	} else if match := assignment.FindStringSubmatch(word); match != nil {
		s.addAssignment(match[1], match[2])
	} else if bareWord.MatchString(word) && random(word) && !selection.MatchString(word) && (!strings.HasPrefix(previous, "-") || !selection.MatchString(previous)) {
		s.Add("", word)
	}
}

func (s *Secrets) addAssignment(name, value string) {
	switch {
	case isPath(value):
	case IsSecretName(name):
		s.Add(name, value)
	case assignment.MatchString(value) && !strings.HasSuffix(value, "="):
		s.addWord("", value)
	case bareWord.MatchString(value) && opaque(value) && !selection.MatchString(name) && !selection.MatchString(value) && !publicName.MatchString(name):
		s.Add(name, value)
	}
}

// takesSecret tells --api-token from --no-auth and --passWithNoTests.
func takesSecret(flag string) bool {
	words := nameWords(flag)
	return strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") && len(words) > 0 &&
		words[0] != "no" && words[0] != "skip" && IsSecretName(words[len(words)-1])
}

func splitWords(script string) []string {
	words := shellWord.FindAllString(shellComment.ReplaceAllString(script, ""), -1)
	for i, word := range words {
		words[i] = unquote(word)
	}
	return words
}

func unquote(word string) string {
	if parts, err := shlex.Split(word); err == nil && len(parts) == 1 {
		return parts[0]
	}
	return word
}
