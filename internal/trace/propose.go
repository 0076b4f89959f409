package trace

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/git"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/syntax"
)

// The bytes of source, and of any other text, that a question holds at most.
const mostSource, mostQuoted = 200_000, 4000

//go:embed propose.tmpl
var proposalText string

var proposal = template.Must(template.New("").Parse(proposalText))

// question is what the template reads.
type question struct {
	*report.TraceResult
	Schema, Message, Refused string
	Files                    map[string]string
}

// propose asks a model for a patch, and holds it to the same verification as the runner's own.
func (q *inquiry) propose(found *finding) {
	schema := analysis.SchemaOf[report.ProposedPatch]()
	asked := question{TraceResult: q.result, Schema: string(schema), Message: report.Clip(q.request.Secrets.Text(q.shown.Message), mostQuoted), Files: q.citedFiles()}
	own := q.result.Fix.Blocker
	for round := 0; round < patchesTried && len(asked.Files) > 0 && q.result.Fix.Patch == "" && q.ctx.Err() == nil; round++ {
		q.progress("asking the model for a patch")
		var text strings.Builder
		_ = proposal.Execute(&text, asked) // The template is ours, and a builder takes every write.
		reply, err := q.request.Ask(q.ctx, q.request.Secrets.Text(q.lab.Back(text.String())), schema)
		if err != nil {
			q.note("The model could not be asked for a patch: %v.", err)
			return
		}
		if patch, err := readProposal(reply, asked.Files); err != nil {
			q.result.Fix.Blocker = fmt.Sprintf("%s; a model's patch was refused: %v", own, err)
		} else {
			q.tryPatches(found, []runner.Patch{patch})
		}
		asked.Refused = report.Clip(reply, mostQuoted) + "\n\n" + q.result.Fix.Blocker
	}
}

// citedFiles returns the source files that the finding points at, and that a model may see.
func (q *inquiry) citedFiles() map[string]string {
	var names []string
	for _, place := range q.shown.Places {
		names = append(names, place.File)
	}
	if q.result.Root != nil {
		names = append(names, q.result.Root.File)
	}
	for _, related := range q.result.Related {
		names = append(names, related.File)
	}
	tree, err := git.Unignored(q.ctx, q.target.Root)
	if err != nil {
		return nil
	}
	files, room := map[string]string{}, mostSource
	for _, name := range analysis.Showable(q.ctx, tree, names) {
		if text, err := fs.ReadFile(tree, name); err == nil && len(text) <= room {
			files[name], room = string(text), room-len(text)
		}
	}
	return files
}

func readProposal(reply string, shown map[string]string) (runner.Patch, error) {
	var proposed report.ProposedPatch
	if json.Unmarshal(report.Unfenced([]byte(reply)), &proposed) != nil {
		return runner.Patch{}, errors.New("it is not JSON of the schema")
	}
	files, err := analysis.PatchedWithTests(proposed, func(file string) ([]byte, error) {
		if text, known := shown[file]; known {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
	for name, text := range files {
		err = errors.Join(err, hidesFailure(name, shown[name], string(text)))
	}
	// The summary is the model's text, and so is quoted.
	return runner.Patch{Summary: "a model's patch, " + report.Code(report.Clip(experiment.FirstLine(proposed.Summary), 100)), Files: files}, err
}

var (
	// banned is what no patch adds, and bannedInTests what none adds to a test.
	banned = map[string]*regexp.Regexp{
		"sleeps":  regexp.MustCompile(`(?i)sleep|setTimeout|Gosched|^<-\s*time\.`),
		"retries": regexp.MustCompile(`(?i)retry|retries|attempt|flaky|rerun`),
	}
	bannedInTests = map[string]*regexp.Regexp{
		"skips":                     regexp.MustCompile(`(?i)skip|xfail|\.todo|#\[ignore|/\*|"""|\bif\W+false\b|^(?:return|continue|break|goto \w+);?$`),
		"swallows a failure":        regexp.MustCompile(`\b(?:recover|except|catch|suppress)\b`),
		"changes an expected value": regexp.MustCompile(`(?i)^(?:want|exp|got|actual)\w*\s*=[^=]`),
	}
	// checks matches a line of a test that decides whether it passes.
	checks = regexp.MustCompile(`(?i)assert|require|expect|\bwant|\bexp\b|\.should|\.to[A-Z(]|\.(?:Error|Fatal|Fail)|\b(?:raise|throw|panic)\b|^(?:\} else |el)?if\b`)
)

// hidesFailure says how a new version of a file would make a test pass without mending it. Lines may move.
func hidesFailure(name, old, updated string) error {
	added := map[string]int{}
	for line := range strings.Lines(updated) {
		added[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(old) {
		added[strings.TrimSpace(line)]--
	}
	var faults []string
	isTest := syntax.IsTest(name)
	for line, n := range added {
		if n < 0 && isTest && checks.MatchString(line) {
			faults = append(faults, "changes a check")
		}
		for i, bans := range []map[string]*regexp.Regexp{banned, bannedInTests} {
			for fault, pattern := range bans {
				if n > 0 && (i == 0 || isTest) && pattern.MatchString(line) {
					faults = append(faults, fault)
				}
			}
		}
	}
	if len(faults) > 0 {
		return errors.New("it " + slices.Min(faults))
	}
	return nil
}
