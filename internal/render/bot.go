package render

import (
	"fmt"

	"github.com/org/dtplan-action/internal/report"
)

// Answer is a short reply of the bot's. Backticks in the sentences mark code.
func Answer(sentences string) string {
	return prose(report.Clip(sentences, 2000)) + "\n"
}

// CommandUsage answers a command that was not understood.
func CommandUsage(problem string) string {
	return Answer(problem) + `
| Command | Answers with |
|---|---|
| ` + "`/plan`" + ` | the test plan of this change |
| ` + "`/plan project`" + ` | the test plan of the whole repository |
| ` + "`/trace [TEST]`" + ` | the cause of a failed test |
| ` + "`/chaos-experiment [SCENARIO] [FLAGS]`" + ` | the design of a fault experiment |
`
}

// CommandFailed answers a command that could not be carried out. details is the address of a log, or empty.
func CommandFailed(name string, err error, details string) string {
	text := code(name) + " failed. Give the command again to retry."
	if details != "" {
		text += " [The log](" + details + ") has more."
	}
	return text + "\n\n" + fence("text", report.Clip(err.Error(), 2000))
}

// Pointer answers a command whose result went into an earlier comment.
func Pointer(what, commit, url string) string {
	return fmt.Sprintf("%s of %s is in [the comment above](%s).\n", what, code(planCommit(commit)), url)
}

// Commit spells a commit within a report's sentence.
func Commit(id string) string { return report.Code(planCommit(id)) }

// LogText makes untrusted text fit for a log: its lines stay, control characters go.
func LogText(text string) string { return printable(text) }
