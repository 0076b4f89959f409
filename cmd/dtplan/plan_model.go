package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/reader"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// openModel returns nil if neither the flag nor the environment names a model.
func (c *console) openModel(flag string) (*model.Client, error) {
	client, err := model.New(model.Settings{
		Name: cmp.Or(flag, c.getenv(model.NameVariable)), URL: c.getenv(model.URLVariable), Key: c.getenv(model.KeyVariable),
	}, c.getenv)
	if err != nil || client == nil {
		return nil, badInput(err)
	}
	withhold(client.KeySource())
	return client, nil
}

// read plans with the model, if there is one. The pushes of a subject share their hypotheses.
func (p *planner) read(ctx context.Context, request analysis.Request, subject string) (*report.Plan, error) {
	r := reader.Reader{Model: p.model, Subject: subject, Secrets: secrets(), Warn: func(err error) { fmt.Fprintln(p.stderr, "dtplan:", err) }}
	if p.model != nil {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, badInput(fmt.Errorf("there is no folder for the model's answers: %w", err))
		}
		r.Store = reader.Folder(filepath.Join(cache, "dtplan", "answers"))
		r.Progress = p.answering
	}
	plan, err := r.Plan(ctx, reader.InProcess, request)
	if p.model != nil && isTerminal(p.stderr) {
		fmt.Fprint(p.stderr, clearLine)
	}
	return plan, blameSettings(err)
}

// answering redraws one line on a terminal. Elsewhere it says once that the wait has begun.
func (p *planner) answering(sent, received int) {
	reading := fmt.Sprintf("%s is reading %d KB", p.model.Name(), (sent+999)/1000)
	switch {
	case !isTerminal(p.stderr):
		if received == 0 {
			fmt.Fprintln(p.stderr, reading+".")
		}
	case received == 0:
		fmt.Fprint(p.stderr, clearLine+reading)
	default:
		fmt.Fprintf(p.stderr, "%s%s, and has written %.1f KB", clearLine, reading, float64(received)/1000)
	}
}

// subject names the branch in the work tree, or is empty if something else is planned.
func (p *planner) subject(ctx context.Context) string {
	if p.repo == nil || p.base != "" || p.head != "" || p.diff != "" {
		return ""
	}
	if branch := p.repo.Branch(ctx); branch != "" {
		return p.repo.Root + "\x00" + branch
	}
	return ""
}

func (p *planner) readAnswer() (*report.Answer, error) {
	if p.answer == "-" && p.diff == "-" {
		return nil, errors.New("--diff and --answer cannot both be read from standard input; save one in a file")
	}
	name, text, err := p.readInput(p.answer, report.AnswerLimit)
	if err != nil {
		return nil, fmt.Errorf("--answer: %w", err)
	}
	answer, err := report.ParseAnswer(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; the brief (--brief) gives the answer's schema", name, err)
	}
	return answer, nil
}

// readInput takes - for standard input.
func (c *console) readInput(file string, limit int64) (name string, text []byte, err error) {
	if file == "-" {
		text, err = textfile.Read(c.stdin, limit)
		return "standard input", text, err
	}
	text, err = textfile.ReadFile(file, limit)
	return file, text, err
}

func (p *planner) printBrief(ctx context.Context, request analysis.Request) error {
	text, err := analysis.Brief(ctx, request)
	if err != nil {
		return blameSettings(err)
	}
	if text == "" {
		fmt.Fprintln(p.stderr, "There is no source code to read, so a model would be sent nothing.")
	}
	_, err = io.WriteString(p.stdout, secrets().Text(text))
	return err
}
