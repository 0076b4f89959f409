package trace

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

const longestMessage = 2000

var (
	secretName  = regexp.MustCompile(`(?i)token|secret|passw|passphrase|credential|private|(?:^|_)(?:key|apikey|pass|pwd_|auth|dsn|webhook|cookie)(?:_|$)`)
	secretShape = regexp.MustCompile(`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|sk_live_|sk-)[\w-]{20,}|\bA[KS]IA[A-Z0-9]{16}\b|` +
		`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$))`)
	secretAfter = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@]+(@)|(?i:(\bbearer |authorization: basic )[\w.~+/=-]{8,})`)
	// These say how a job runs, and turn up in test names and paths.
	publicName = regexp.MustCompile(`^(?:GITHUB_|RUNNER_|GO[A-Z0-9]*$|CARGO_PKG|npm_|LC_|TZ$|LANG|USER|LOGNAME|HOSTNAME|TERM|INPUT_)`)
)

// withoutToken returns the environment for reruns.
func withoutToken(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return slices.Contains([]string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN",
			"ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"}, name)
	})
}

// redactor hides the values of secret variables and, in quoted output, any long value of the environment.
func redactor(env []string, quoted bool) func(string) string {
	type secret struct{ name, value string }
	var secrets []secret
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if secretName.MatchString(name) && len(value) >= 6 ||
			quoted && len(value) >= 12 && !strings.HasPrefix(value, "/") && !publicName.MatchString(name) {
			secrets = append(secrets, secret{name, value})
		}
	}
	slices.SortStableFunc(secrets, func(a, b secret) int { return len(b.value) - len(a.value) })
	return func(text string) string {
		for _, s := range secrets {
			text = strings.ReplaceAll(text, s.value, "[$"+s.name+"]")
		}
		return secretAfter.ReplaceAllString(secretShape.ReplaceAllString(text, "[redacted]"), "$1$3[redacted]$2")
	}
}

// redacted returns a copy of a report that is fit to publish.
func redacted(trace *report.Trace, env []string) *report.Trace {
	var clean report.Trace
	// A report holds nothing that JSON cannot.
	encoded, _ := json.Marshal(trace)
	_ = json.Unmarshal(encoded, &clean)
	quoted := redactor(env, true)
	for i := range clean.Results {
		result := &clean.Results[i]
		message := quoted(result.Symptom.Message)
		if len(message) > longestMessage {
			message = strings.ToValidUTF8(message[:longestMessage], "") + " …"
		}
		result.Symptom.Message = message
		if result.Fix != nil {
			result.Fix.Blocker = quoted(result.Fix.Blocker)
		}
	}
	redactStrings(reflect.ValueOf(&clean), redactor(env, false))
	return &clean
}

func redactStrings(v reflect.Value, redact func(string) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(redact(v.String()))
	case reflect.Pointer:
		redactStrings(v.Elem(), redact)
	case reflect.Slice:
		for i := range v.Len() {
			redactStrings(v.Index(i), redact)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// A patch quotes only the repository, and must apply. The rest are our own words, which programs compare.
			if !slices.Contains([]string{"Patch", "Edits", "File", "Kind", "Status", "Verdict", "Cause", "Outcome"}, v.Type().Field(i).Name) {
				redactStrings(v.Field(i), redact)
			}
		}
	}
}
