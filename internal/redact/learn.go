package redact

import (
	"encoding/base64"
	"regexp"
	"strings"
)

// secret is a value to hide.
type secret struct {
	// name is the variable or flag that holds the value, if one does.
	name, value string
	// unsure marks a value that nothing calls a secret. It is hidden in quoted output only.
	unsure bool
}

const (
	shortestSecret = 4
	// longValue is the length from which a value no longer turns up in other text by chance.
	longValue = 12
)

// Add hides a value from now on. name is the variable that holds it, or empty.
func (s *Secrets) Add(name, value string) {
	value = strings.TrimSpace(value)
	s.remember(secret{name: name, value: value})
	s.addParts(value)
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && printable.Match(decoded) {
		s.Add("", string(decoded))
	}
}

var printable = regexp.MustCompile(`^[\s -~]{8,}$`)

// addParts learns the secrets inside a value: a URL's password, a JSON document's keys, the lines of a key file.
func (s *Secrets) addParts(value string) {
	s.addShapes(value)
	if structured.MatchString(value) {
		for _, word := range longWord.FindAllString(strings.ReplaceAll(value, `\n`, "\n"), -1) {
			if random(word) {
				s.remember(secret{value: word})
			}
		}
	}
	if strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= longValue && !strings.HasPrefix(line, "-----") {
				s.remember(secret{value: line, unsure: true})
			}
		}
	}
}

var longWord = regexp.MustCompile(`[A-Za-z0-9+/_-]{12,}`)

// AddEnv learns the secrets among NAME=VALUE entries.
func (s *Secrets) AddEnv(env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case isPath(value):
		case IsSecretName(name):
			s.Add(name, value)
		default:
			s.addShapes(value)
			if len(value) >= longValue && !publicName.MatchString(name) {
				s.remember(secret{name: name, value: value, unsure: true})
			}
		}
	}
}

func (s *Secrets) addShapes(text string) {
	for _, found := range findShapes(text, output) {
		s.remember(secret{value: text[found.start:found.end]})
	}
}

var (
	maskCommand = regexp.MustCompile(`(?:::add-mask::|##\[add-mask\])([^\r\n]+)`)
	maskEscapes = strings.NewReplacer("%0A", "\n", "%0D", "\r", "%25", "%")
)

// AddMasks learns the values that a job's output gives to ::add-mask::.
func (s *Secrets) AddMasks(log []byte) {
	for _, match := range maskCommand.FindAllSubmatch(log, -1) {
		// A Go test's JSON events end the line with an escape.
		value := maskEscapes.Replace(strings.TrimSuffix(string(match[1]), `\n"}`))
		s.Add("", value)
		for line := range strings.Lines(value) {
			s.Add("", line)
		}
	}
}

var (
	nameWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// A secret word may end a longer one, as in PGPASSWORD. A vague one must stand alone.
	secretWord = regexp.MustCompile(`(?:token|secret|password|passwd|passphrase|credential|(?:api|access|secret|private)key)s?$`)
	vagueWord  = regexp.MustCompile(`^(?:keys?|pass|pwd|pw|auth|authorization|creds|dsn|webhook|cookie|pat|salt|signature|sig|jwt|bearer)$`)
	// These end the name of something about a secret, as in TOKEN_FILE.
	aboutSecret = regexp.MustCompile(`^(?:file|path|dir|sock|name|user|username|type|method|mode|provider|backend|host|port|ttl|length|size|count|limit|timeout|enabled|prefix|region)$`)
	// These say how a job runs, and turn up in test names and paths.
	publicName = regexp.MustCompile(`^(?:GITHUB_|RUNNER_|GO[A-Z0-9]*$|CARGO_|RUST|PYTEST_|PYTHON|NODE_|npm_|LC_|TZ$|LANG|USER|LOGNAME|HOSTNAME|TERM|INPUT_|Image|PATH$)`)
)

// IsSecretName reports whether a variable, flag or field with this name holds a secret.
func IsSecretName(name string) bool {
	words := nameWords(name)
	if len(words) == 0 || aboutSecret.MatchString(words[len(words)-1]) || name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY") {
		return false
	}
	for _, word := range words {
		if secretWord.MatchString(word) || vagueWord.MatchString(word) {
			return true
		}
	}
	return false
}

func nameWords(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

var (
	// A placeholder stands for a secret, or is one of the passwords that every example has.
	placeholder = regexp.MustCompile(`^(?:\$[A-Z_]+\W*$|\$[a-z_]+\W*$|\$[{(]|\[\$\w+\]|\[redacted\]|\*+$|%[sv]$|\{\w*\}$|<[\w -]+>$)|` +
		`^(?i:true|false|none|null|test|testing|pass|password|secret|token|root|admin|user|guest|postgres|mysql|redis|example|changeme|dummy|default)$`)
	// In a structured value, most parts are ordinary: the host of a URL, the field names of JSON.
	structured = regexp.MustCompile(`://|\n|^\{\s*"|(?i:(?:host|server|endpoint|password)=)`)
	pathStart  = regexp.MustCompile(`^(?:\.{0,2}/|~/|[A-Z]:\\)`)
	alnumRun   = regexp.MustCompile(`[A-Za-z0-9]{12,}`)
	digitRun   = regexp.MustCompile(`[0-9]+`)
)

// isPath tells a path from a base64 key that happens to start with a slash.
func isPath(value string) bool {
	return pathStart.MatchString(value) && (strings.ContainsAny(value, ".-_:") || !random(value))
}

// mixed reports whether text has both letters and digits, as few words do.
func mixed(text string) bool {
	return strings.ContainsAny(text, "0123456789") && strings.ToLower(text) != strings.ToUpper(text)
}

// opaque reports whether text has a long run of letters and digits.
func opaque(text string) bool {
	for _, run := range alnumRun.FindAllString(text, -1) {
		if mixed(run) {
			return true
		}
	}
	return false
}

// random is opaque without the names that hold a number, such as http2connection.
func random(text string) bool {
	return opaque(text) && len(digitRun.FindAllString(text, 2)) == 2
}
