package scaffold

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/org/dtplan-action/internal/report"
)

//go:embed templates probe/*.py probe/*.cjs goprobe/goprobe.go
var embedded embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"join": strings.Join, "quote": quote, "goString": goString, "comment": comment,
}).ParseFS(embedded, "templates/*"))

// fill and asset panic only for a mistake in the embedded files, which no input can cause.
func fill(name string, data any) string {
	var out strings.Builder
	if err := templates.ExecuteTemplate(&out, name, data); err != nil {
		panic(err)
	}
	return out.String()
}

func asset(name string) []byte {
	content, err := embedded.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return content
}

// quote makes a string literal that Python, JavaScript and JSON read alike. What the eye would miss is escaped.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune("\"\\\n\r\t", r):
			out.WriteString(strconv.Quote(string(r))[1:3])
		case r > 0xffff || unicode.IsPrint(r) && !unicode.IsMark(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return `"` + out.String() + `"`
}

func goQuote(text string) string {
	if strings.ContainsFunc(text, unicode.IsMark) {
		return strconv.QuoteToASCII(text)
	}
	return strconv.Quote(text)
}

// goString prefers a raw string for text with quotes in it, such as JSON.
func goString(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return goQuote(text)
}

// comment makes text fit in a line comment.
func comment(text string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return report.Clip(strings.Join(strings.Fields(printable), " "), 160)
}

func lastLines(output []byte) string {
	const most = 25
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

var (
	wordStart = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
	nonWord   = regexp.MustCompile(`[^\pL\d]+`)
)

// words splits a name in any convention into lower-case words.
func words(name string) []string {
	return strings.Fields(strings.ToLower(nonWord.ReplaceAllString(wordStart.ReplaceAllString(name, "$1 $2"), " ")))
}

func upperFirst(name string) string {
	for _, r := range name {
		return string(unicode.ToUpper(r)) + name[len(string(r)):]
	}
	return ""
}

// unique returns name, with a number after it if it is taken, and takes it.
func unique(taken map[string]bool, name string) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}
