package confirm

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const (
	// mostRounds is how often a model is asked to repair one test, or to write one patch.
	mostRounds = 2
	// The bytes of source, and of a compiler's output, that a question holds at most.
	mostSource, mostOutput = 120_000, 8000
)

//go:embed questions.tmpl
var questionText string

var questions = template.Must(template.New("").Parse(questionText))

// question is what the templates read.
type question struct {
	Title, Mechanism string
	Test             *report.ConfirmTest
	Output           string
	// Patch is an earlier one, as JSON, and Feedback what came of it.
	Patch, Feedback string
	Files           []shownFile
	Schema          string
}

type shownFile struct{ Path, Text string }

// repair has the model rewrite its tests that do not build.
func (e *engine) repair(ctx context.Context) {
	for range mostRounds {
		var repaired []*trial
		for _, t := range e.where(func(t *trial) bool { return t.complaint != "" && !t.stock }) {
			complaint := t.complaint
			t.complaint = ""
			answer := ask[report.ProposedTest](ctx, e, t, "repair", question{Output: complaint}, e.neighbours(t.Test.File))
			if answer == nil {
				continue
			}
			answer.File, answer.Source = t.Test.File, analysis.WithHeader(answer.Source, t.Test.Skeleton)
			if analysis.CheckTest(*answer) != nil || answer.Name == "" {
				continue
			}
			t.Test = &report.ConfirmTest{File: answer.File, Skeleton: answer.Source, Name: answer.Name, Control: answer.Control, Repairs: t.Test.Repairs + 1}
			t.conclude(report.VerdictNotRun, noTime)
			t.failure.Kind, t.Failure, t.Failed, t.Runs, t.Ran, t.pending = "", nil, 0, 0, nil, true
			repaired = append(repaired, t)
		}
		e.judgeAll(ctx, repaired)
	}
}

func (e *engine) askForPatch(ctx context.Context, t *trial, earlier *report.ProposedPatch, feedback string) *report.ProposedPatch {
	q := question{Output: t.failure.Message, Feedback: feedback}
	if earlier != nil {
		encoded, _ := json.Marshal(earlier) // It holds only strings.
		q.Patch = report.Clip(string(encoded), mostOutput)
	}
	patch := ask[report.ProposedPatch](ctx, e, t, "patch", q, nil)
	if patch == nil || len(patch.Edits) == 0 {
		return nil
	}
	return patch
}

// ask returns nil if there is no model, or no answer. After a failure the model is not asked again.
func ask[Answer any](ctx context.Context, e *engine, t *trial, kind string, q question, others []string) *Answer {
	if e.Ask == nil || ctx.Err() != nil {
		return nil
	}
	e.say(fmt.Sprintf("asking the model for a %s: %s", kind, t.label()))
	schema := analysis.SchemaOf[Answer]()
	q.Title, q.Mechanism, q.Test, q.Schema = t.Title, t.hypothesis.Detail, t.Test, string(schema)
	q.Output, q.Feedback = report.Clip(e.Secrets.Text(q.Output), mostOutput), report.Clip(e.Secrets.Text(q.Feedback), mostOutput)
	var files []string
	for _, cited := range t.cited {
		files = append(files, cited.File)
	}
	room := mostSource
	for _, file := range analysis.Showable(ctx, e.Head, append(files, others...)) {
		if text, err := e.read(file); err == nil && file != t.Test.File && len(text) <= room {
			q.Files, room = append(q.Files, shownFile{file, string(text)}), room-len(text)
		}
	}
	var text strings.Builder
	_ = questions.ExecuteTemplate(&text, kind, q) // The templates are ours, and a builder takes every write.
	reply, err := e.Ask(ctx, e.Secrets.Text(e.lab.Back(text.String())), schema)
	if err != nil && ctx.Err() == nil {
		e.note(fmt.Sprintf("The model could not be asked for a %s: %v.", kind, err))
		e.Ask = nil
	}
	answer := new(Answer)
	if err != nil || json.Unmarshal(report.Unfenced([]byte(reply)), answer) != nil {
		return nil
	}
	return answer
}

// neighbours returns the source files in a test's folder, the smallest first, since helpers and types are seldom long.
func (e *engine) neighbours(test string) []string {
	entries, _ := fs.ReadDir(e.Head, path.Dir(test))
	var files []string
	size := map[string]int{}
	for _, entry := range entries {
		if file := path.Join(path.Dir(test), entry.Name()); syntax.LanguageOf(file) == syntax.LanguageOf(test) {
			text, _ := e.read(file)
			files, size[file] = append(files, file), len(text)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return size[a] - size[b] })
	return files
}
