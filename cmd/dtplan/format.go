package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

// format is the value of --format.
type format string

var formats = []string{"text", "markdown", "comment", "json"}

func formatFlag(cmd *cobra.Command) *format {
	chosen := format("text")
	cmd.Flags().Var(&chosen, "format", "output: "+strings.Join(formats, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return &chosen
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(name string) error {
	name = strings.ToLower(name)
	if !slices.Contains(formats, name) {
		return errors.New(suggest.Hint(name, formats))
	}
	*f = format(name)
	return nil
}

// views holds a report, as a pointer, and the ways to show it. A nil comment falls back to markdown.
type views struct {
	report                  any
	text, markdown, comment func() string
}

// print takes the secrets out of the report itself, so that what is saved from it afterwards has none either.
func (f *format) print(w io.Writer, v views) error {
	secrets().Report(v.report)
	view := v.text
	switch {
	case *f == "json":
		encoded, err := report.Marshal(v.report)
		if err != nil {
			return err
		}
		view = func() string { return string(encoded) }
	case *f == "comment" && v.comment != nil:
		view = v.comment
	case *f != "text":
		view = v.markdown
	}
	_, err := io.WriteString(w, view())
	return err
}
