package runner

import (
	"regexp"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/textfile"
)

var (
	terminalCodes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9])`)
	// GitHub stamps each line, and "gh run view --log" puts the job and the step before the stamp.
	lineStamp = regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t)?\x{FEFF}?\[?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)\]?(?: |$)`)
)

// StripColor removes terminal escape sequences.
func StripColor(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes.ReplaceAllString(text, "")
}

// Clean returns a log as its runner wrote it: UTF-8 with LF line ends, and no time stamps, colour or CI markers.
// It also returns the time stamp of the first line that speaks of a failure, if there is one.
func Clean(raw []byte) (log string, failedAt time.Time) {
	var out strings.Builder
	out.Grow(len(raw))
	for line := range strings.Lines(StripColor(string(textfile.Decode(raw)))) {
		line = strings.TrimRight(line, "\r\n")
		if match := lineStamp.FindStringSubmatch(line); match != nil {
			line = line[len(match[0]):]
			if failedAt.IsZero() && strings.Contains(line, "FAIL") {
				failedAt, _ = time.Parse(time.RFC3339Nano, match[1])
			}
		}
		// A progress display redraws its line after a carriage return.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		for _, marker := range []string{"##[error]", "##[warning]", "##[group]"} {
			line = strings.TrimPrefix(line, marker)
		}
		out.WriteString(line)
		out.WriteByte('\n')
	}
	return out.String(), failedAt
}
