package runnertest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/runner"
)

// spell writes out what a log reader found, for comparing with "want".
func spell(symptoms []runner.Symptom) string {
	var out strings.Builder
	for _, s := range symptoms {
		message, _, _ := strings.Cut(s.Message, "\n")
		fmt.Fprintf(&out, "%s | %s | %s: %s | %v", s.Package, s.Test, s.Kind, message, s.Places)
		if s.Shuffled {
			fmt.Fprintf(&out, " | shuffled %s", s.Seed)
		}
		if s.Ordered {
			fmt.Fprintf(&out, " | after %q", s.Before)
		}
		if s.Passed {
			out.WriteString(" | also passed")
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Read runs each of the archive's "run" lines and compares what all the runners find in the output with "want". They
// must find the same however the log was saved.
func (p *Project) Read(t *testing.T, runners []runner.Runner) {
	t.Helper()
	var out strings.Builder
	for _, line := range p.Settings("run") {
		output := p.Shell(t, line)
		found := spell(read(t, runners, output))
		fmt.Fprintf(&out, "$ %s\n%s", line, found)
		if log, _ := runner.Clean(output); found == "" && slices.ContainsFunc(runners, func(r runner.Runner) bool { return r.RanNothing != nil && r.RanNothing(log) }) {
			out.WriteString("no test ran\n")
		}
		for how, saved := range savedForms(string(output)) {
			require.Equal(t, found, spell(read(t, runners, []byte(saved))), "%s, %s", line, how)
		}
	}
	p.Want(t, out.String())
}

func read(t *testing.T, runners []runner.Runner, output []byte) []runner.Symptom {
	log, _ := runner.Clean(output)
	var found []runner.Symptom
	for _, r := range runners {
		if !junit.Is(log) {
			found = append(found, r.ReadLog(log)...)
			continue
		}
		cases, err := junit.Parse(log)
		require.NoError(t, err)
		if r.ReadJUnit != nil && len(found) == 0 {
			found = r.ReadJUnit(cases)
		}
	}
	return found
}

func savedForms(log string) map[string]string {
	windows := "\uFEFF" + strings.ReplaceAll(log, "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	forms := map[string]string{"with a BOM and CR LF": windows, "in UTF-16": string(wide)}
	if !junit.Is(log) {
		forms["as GitHub stamps it"] = "\uFEFF" + prefixed(log, "2026-03-01T10:00:00.1234567Z ")
		forms["as gh prints it"] = prefixed(log, "test (3.12)\tRun tests\t2026-03-01T10:00:00.1234567Z ")
	}
	return forms
}

func prefixed(log, prefix string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		out.WriteString(prefix + line)
	}
	return out.String()
}

// FuzzReaders gives a runner any text, as a log and as the fields of a JUnit case.
func FuzzReaders(f *testing.F, runners ...runner.Runner) {
	f.Helper()
	f.Fuzz(func(t *testing.T, text string) {
		class, rest, _ := strings.Cut(text, "\n")
		name, rest, _ := strings.Cut(rest, "\n")
		for _, r := range runners {
			cases := []junit.Case{{Suite: r.Name, Class: class, Name: name, Text: rest, Failed: true}}
			for _, symptom := range append(r.ReadLog(text), r.ReadJUnit(cases)...) {
				require.NotEmpty(t, symptom.Kind)
				require.NotEmpty(t, r.Rerun(symptom))
			}
		}
	})
}
