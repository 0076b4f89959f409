package runner

import (
	"regexp"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/textfile"
)

var (
	terminalCodes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9])`)
	// GitHub stamps each line, and "gh run view --log" puts the job and the step before the stamp. A container
	// runtime puts the stream's name after it.
	lineStamp = regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t)?\x{FEFF}?\[?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)\]?(?: std(?:out|err) F)?(?: |$)`)
)

// StripColor removes terminal escape sequences.
func StripColor(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes.ReplaceAllString(text, "")
}

// Clean returns a log as its runner wrote it: UTF-8 with LF line ends, and no time stamps, colour or CI markers. The
// lines of each container follow the rest, together and without their prefix.
// It also returns the time stamp of the first line that speaks of a failure, if there is one.
func Clean(raw []byte) (log string, failedAt time.Time) {
	unstamped := func(line string) string {
		match := lineStamp.FindStringSubmatch(line)
		if match == nil {
			return line
		}
		if failedAt.IsZero() && strings.Contains(line, "FAIL") {
			failedAt, _ = time.Parse(time.RFC3339Nano, match[1])
		}
		return line[len(match[0]):]
	}
	var from sources
	outputs := []*strings.Builder{{}}
	byContainer := map[string]*strings.Builder{"": outputs[0]}
	for line := range strings.Lines(StripColor(string(textfile.Decode(raw)))) {
		container, line := from.split(unstamped(strings.TrimRight(line, "\r\n")))
		if container != "" {
			line = unstamped(line)
		}
		// A progress display redraws its line after a carriage return.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		for _, marker := range []string{"##[error]", "##[warning]", "##[group]"} {
			line = strings.TrimPrefix(line, marker)
		}
		out := byContainer[container]
		if out == nil {
			out = &strings.Builder{}
			byContainer[container], outputs = out, append(outputs, out)
		}
		out.WriteString(line)
		out.WriteByte('\n')
	}
	for _, out := range outputs[1:] {
		outputs[0].WriteString(out.String())
	}
	return outputs[0].String(), failedAt
}
