package redact

import (
	"regexp"
	"strings"
)

// shape is a form that gives a credential away. Its last group is the part to hide, if accept agrees.
type shape struct {
	// Every match holds one of the hints, which are much quicker to look for.
	hints      []string
	pattern    *regexp.Regexp
	accept     func(groups []string) bool
	outputOnly bool
}

var shapes = []shape{
	{
		hints: []string{"gh", "github_pat_", "glpat-", "xox", "npm_", "k_live_", "k_test_", "sk-", "pypi-", "hf_", "AIza", "whsec_"},
		// GitHub's installation tokens hold dots.
		pattern: regexp.MustCompile(`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|[sr]k_(?:live|test)_|sk-|pypi-|hf_|AIza|whsec_)[\w-]{16,}(?:\.[\w-]{8,})*)`),
		accept: func(g []string) bool {
			return alnumRun.MatchString(g[1]) && (mixed(g[1]) || g[1] != strings.ToLower(g[1]) || g[1][0] == 'g')
		},
	},
	{hints: []string{"AKIA", "ASIA"}, pattern: regexp.MustCompile(`\b(A[KS]IA[A-Z0-9]{16})\b`)},
	{hints: []string{"eyJ"}, pattern: regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`)},
	{
		hints:   []string{"PRIVATE KEY"},
		pattern: regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\+[rn])+\w.*?(?:-----END [A-Z ]*-----|$))`),
	},
	{hints: []string{"://"}, pattern: regexp.MustCompile(`://[^\s/:@'"]*:([^\s/'"]+)@`)},
	{hints: []string{"://"}, pattern: regexp.MustCompile(`://([\w-]+)@`), accept: func(g []string) bool { return opaque(g[1]) }},
	{hints: []string{"@tcp("}, pattern: regexp.MustCompile(`\w:([^\s:'"]+)@tcp\(`)},
	{hints: []string{"hooks"}, pattern: regexp.MustCompile(`(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})`)},
	{
		hints:   []string{"="},
		pattern: regexp.MustCompile(`[?&]([\w.-]+)=([^\s&'"<>)\x60]{6,})`),
		accept:  func(g []string) bool { return IsSecretName(g[1]) && (opaque(g[2]) || namesSecret(g[1])) },
	},
	{
		hints:   []string{"earer ", "asic ", "oken "},
		pattern: regexp.MustCompile(`(?i)(\bbearer|authorization\W{1,6}(?:basic|token)) ([\w.~+/=-]{8,})`),
		accept:  func(g []string) bool { return mixed(g[2]) || len(g[1]) > len("bearer") },
	},
	{
		hints:   []string{"=", ":"},
		pattern: regexp.MustCompile(`(?i)([\w.-]*(?:token|secret|passw|key)[\w.-]*)\\?["']?(?:=|: ?| = )\\?["']?([^\s"'\\,;&)}\]]{8,})`),
		accept: func(g []string) bool {
			return namesSecret(g[1]) && mixed(g[2]) && !isPath(g[2]) && !sourcePlace.MatchString(g[0])
		},
		outputOnly: true,
	},
	{hints: []string{"add-mask"}, pattern: maskCommand, outputOnly: true},
}

// sourcePlace matches token_test.go:31 and token.py::test_v2, which name no secret.
var sourcePlace = regexp.MustCompile(`\.\w{1,4}:|::|\(`)

// namesSecret is IsSecretName without the words, such as "key", that mean other things in a program's data.
func namesSecret(name string) bool {
	return IsSecretName(name) && secretWord.MatchString(strings.Join(nameWords(name), ""))
}

func findShapes(text string, kind textKind) []span {
	var spans []span
	for _, shape := range shapes {
		if shape.outputOnly && kind != output || !containsAny(text, shape.hints) {
			continue
		}
		for _, at := range shape.pattern.FindAllStringSubmatchIndex(text, -1) {
			var groups []string
			for i := 0; i < len(at); i += 2 {
				groups = append(groups, text[at[i]:at[i+1]])
			}
			if !placeholder.MatchString(groups[len(groups)-1]) && (shape.accept == nil || shape.accept(groups)) {
				spans = append(spans, span{start: at[len(at)-2], end: at[len(at)-1]})
			}
		}
	}
	return spans
}

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
