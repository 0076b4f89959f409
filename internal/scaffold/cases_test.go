package scaffold

import (
	"encoding/json"
	"fmt"
	"go/constant"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/syntax"
)

func casesOf(t *testing.T, file, source string, params ...field) []testCase {
	parsed, err := syntax.Parse(t.Context(), file, []byte(source))
	if err != nil || len(parsed.Funcs) == 0 {
		return nil
	}
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	b := readBounds(parsed.Funcs[0], names, func(string) constant.Value { return nil })
	cases, _ := b.cases(params, b.usual(params, nil))
	return cases
}

func int8Field(name string) field {
	return field{Name: name, Shape: &shape{Kind: intKind, Min: "-128", Max: "127"}}
}

func TestEveryBoundaryHasItsNeighboursWithinTheType(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		limit := random.IntN(280) - 140
		source := fmt.Sprintf("package p\nfunc f(n int8) bool { return %d %s int(n) }", limit, comparisons[random.IntN(len(comparisons))])
		var tried []int
		for _, c := range casesOf(t, "p.go", source, int8Field("n")) {
			n, err := strconv.ParseInt(c.args[0].Text, 10, 8)
			require.NoError(t, err, source)
			require.NotContains(t, tried, int(n), source)
			tried = append(tried, int(n))
		}
		for n := max(limit-1, -128); n <= min(limit+1, 127); n++ {
			require.Contains(t, tried, n, source)
		}
	}
}

func TestBoundariesInEachIdiom(t *testing.T) {
	for _, tt := range []struct{ file, source, want string }{
		{"p.go", "package p\nfunc f(s string) { n := len(s); if n > 1<<4 {} }", "s has length 17"},
		{"p.go", "package p\nfunc f(s string) { switch strings.ToLower(s) { case \"on\", \"off\": } }", `s is "off"`},
		{"p.go", "package p\nfunc f(s string) { for _, r := range s { if r == '-' {} } }", `s has "-" inside`},
		{"p.go", "package p\nfunc f(n int8) { check(n) }\nfunc check(k int8) { if k%7 == 0 {} }", "n is just above 7"},
		{"p.py", "MODES = {'r': 1, 'w': 2}\ndef f(s):\n    return MODES[s]", `s is "w"`},
		{"p.py", "def f(n):\n    return 10 < n <= 2**6", "n is just above 64"},
		{"p.ts", "function f(s: string) { return s.trim().length >= 8 }", "s has length 7"},
		{"p.ts", "function f(n: number) { return Math.min(n, 30) }", "n is just below 30"},
	} {
		var names []string
		for _, c := range casesOf(t, tt.file, tt.source, int8Field("n"), field{Name: "s", Shape: &shape{Kind: stringKind}}) {
			names = append(names, c.name)
		}
		assert.Contains(t, names, tt.want, tt.source)
	}
}

func TestRoutesInEachIdiom(t *testing.T) {
	for statement, want := range map[string]string{
		`r.Post("/a/{id}", auth(s.serve))`:                              "POST /a/1",
		`r.HandleFunc(s.under("/a/{id:[0-9]+}"), serve).Methods("PUT")`: "PUT /a/1",
		`r.DELETE(base+"/a/:name", auth, serve)`:                        "DELETE /a/abc",
		`r.Handle("GET example.com/a/{$}", serve())`:                    "GET /a/",
		`r.Post("/other", other)`:                                       "GET /",
	} {
		parsed, err := syntax.Parse(t.Context(), "p.go", []byte("package p\nfunc serve() {"+statement+"}"))
		require.NoError(t, err)
		var e endpoint
		e.findRoute(parsed.Funcs[0], []*syntax.Node{parsed.Funcs[0].Body()})
		r := e.requests()[0]
		assert.Equal(t, want, r.Method+" "+r.URL, statement)
	}
}

func FuzzCases(f *testing.F) {
	f.Add("if n > 1e400 or len(s) > 2**127 or n < len(s): pass")
	f.Add("a = a\n    return n / 0 < 1 / 0 == a or s in (n, 'x') or n == 0.5")
	f.Fuzz(func(t *testing.T, body string) {
		cases := casesOf(t, "p.py", "def f(n, s, x):\n    "+body, int8Field("n"), field{Name: "s", Shape: &shape{Kind: stringKind}},
			field{Name: "x", Shape: &shape{Kind: floatKind, Max: largestFloat64}})
		require.LessOrEqual(t, len(cases), mostCases)
	})
}

func FuzzTextStaysText(f *testing.F) {
	f.Add("a\"\\\n\r\u2028`${x}` \x00e\u0301🙂")
	f.Fuzz(func(t *testing.T, text string) {
		unquoted, err := strconv.Unquote(goString(text))
		require.NoError(t, err)
		require.Equal(t, text, unquoted)
		require.False(t, strings.ContainsAny(comment(text), "\n\r\u2028\u2029"))
		if utf8.ValidString(text) {
			require.NoError(t, json.Unmarshal([]byte(quote(text)), &unquoted))
			require.Equal(t, text, unquoted)
		}
	})
}

func TestAResponseIsPinnedOnlyWhereItWillStay(t *testing.T) {
	now := time.Now()
	body := fmt.Sprintf(`{"at": %d, "day": %q, "name": "null, true", "note": null}`, now.UnixMilli(), now.Format(time.DateOnly))
	same := response{Status: 200, Type: "application/json; charset=utf-8", Body: body}
	want := expect(same, same)
	assert.Equal(t, expectation{Status: 200, Type: "application/json", Varying: []string{"at", "day"}, JSON: `{"name":"null, true","note":null}`}, want)
	assert.Equal(t, `{"name": "null, true", "note": None}`, pythonJSON(want.JSON))
	assert.Equal(t, expectation{Status: 302, NotEmpty: true}, expect(response{302, "", "/1", "a"}, response{302, "", "/2", "b"}))
}
