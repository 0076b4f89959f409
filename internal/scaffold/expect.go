package scaffold

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// expectation is the part of a response that a test can rely on.
type expectation struct {
	Status int
	// Type is the media type, without its parameters.
	Type, Location string
	// JSON is the body without its Varying fields, which only have to be there.
	JSON    string
	Varying []string
	// Text is a body that is not JSON. NotEmpty stands for one that varies or is too long.
	Text     string
	NotEmpty bool
	// Skip is why the test cannot run yet.
	Skip string
}

const longestBody = 1000

// expect keeps what two responses to one request share.
func expect(a, b response) expectation {
	want := expectation{Status: a.Status}
	want.Type, _, _ = mime.ParseMediaType(a.Type)
	if steady(a.Location, b.Location) {
		want.Location = a.Location
	}
	var fields, others map[string]json.RawMessage
	isJSON := json.Valid([]byte(a.Body)) && (strings.Contains(want.Type, "json") || strings.ContainsAny(strings.TrimSpace(a.Body)[:1], "{["))
	switch {
	case isJSON && steady(a.Body, b.Body):
		want.JSON = compactJSON([]byte(a.Body))
	case isJSON && json.Unmarshal([]byte(a.Body), &fields) == nil && json.Unmarshal([]byte(b.Body), &others) == nil:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if !steady(string(fields[name]), string(others[name])) {
				want.Varying = append(want.Varying, name)
				delete(fields, name)
			}
		}
		// Each value was just decoded.
		rest, _ := json.Marshal(fields)
		want.JSON = string(rest)
	case steady(a.Body, b.Body):
		want.Text = a.Body
	default:
		want.NotEmpty = a.Body != ""
	}
	return want
}

func compactJSON(valid []byte) string {
	var out bytes.Buffer
	_ = json.Compact(&out, valid)
	return out.String()
}

var unixTime = regexp.MustCompile(`\b\d{10}`)

// steady reports whether a text is the same in two runs, and will be tomorrow: two runs share a date, and may round the time.
func steady(a, b string) bool {
	const day = 24 * time.Hour
	now := time.Now()
	for _, digits := range unixTime.FindAllString(a, -1) {
		if seconds, _ := strconv.ParseInt(digits, 10, 64); now.Sub(time.Unix(seconds, 0)).Abs() < 366*day {
			return false
		}
	}
	for _, near := range []time.Time{now.Add(-day), now, now.Add(day)} {
		if strings.Contains(a, near.Format(time.DateOnly)) || strings.Contains(a, near.Format("02 Jan 2006")) {
			return false
		}
	}
	return a == b && len(a) <= longestBody && !strings.ContainsRune(a, '\ufffd')
}

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|true|false|null|[,:]`)

// spellJSON turns compact JSON into a literal of another language, which may have other words for true, false and null.
func spellJSON(compact string, words map[string]string) string {
	return jsonToken.ReplaceAllStringFunc(compact, func(token string) string {
		var text string
		switch {
		case token == "," || token == ":":
			return token + " "
		case token[0] == '"' && json.Unmarshal([]byte(token), &text) == nil:
			return quote(text)
		case words[token] != "":
			return words[token]
		}
		return token
	})
}
