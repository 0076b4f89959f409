package experiment

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Temporary paths, addresses, ports, times and counts differ from run to run.
var incidental = regexp.MustCompile(`(?:/[\w.@+-]+){2,}|0x[0-9a-fA-F]+|\b[0-9a-f]{8,}\b|\d+(?:\.\d+)?(?:[nµum]?s\b)?`)

// SameFailure reports whether a run failed as the symptom did.
func SameFailure(want, got runner.Failure) bool {
	switch {
	case want.Message == runner.CutShort().Message:
		return got.Kind == runner.KindTimeout || got.Kind == runner.KindExit
	case want.Kind == runner.KindTimeout || got.Kind == runner.KindTimeout:
		return want.Kind == got.Kind
	case want.Kind == runner.KindRace && got.Kind == runner.KindRace:
		return len(want.Race) == 0 || slices.ContainsFunc(want.Race, func(p report.Place) bool { return Mentions(got.Race, p) })
	case want.Kind == runner.KindRace || got.Kind == runner.KindRace:
		return false
	case Unsigned(want):
		return want.Kind == got.Kind && (want.Kind != runner.KindFailure || Unsigned(got))
	case (want.Kind == runner.KindPanic) != (got.Kind == runner.KindPanic):
		return false
	case len(want.Places) > 0 && len(got.Places) > 0:
		// A later complaint may come of another fault, and an early line may be logging that every run has.
		return Mentions(got.Places, want.Places[0]) && Mentions(got.Places, want.Places[len(want.Places)-1])
	}
	return SameMessage(want, got)
}

// Unsigned reports whether a log says no more than that the test failed.
func Unsigned(f runner.Failure) bool { return f.Message == "" && len(f.Places) == 0 }

// SameMessage compares the first lines of two failures, without what differs from run to run.
func SameMessage(a, b runner.Failure) bool {
	gist := func(message string) string {
		return incidental.ReplaceAllString(strings.Join(strings.Fields(FirstLine(message)), " "), "#")
	}
	return gist(a.Message) == gist(b.Message)
}

// A quantity stands by itself, unlike the digits of a name, an address or a time.
var quantity = regexp.MustCompile(`(^|[\s(\[=])(-?\d+(?:\.\d+)?)([,.;)\]]*(?:\s|$))`)

// OtherCount reports whether two failures of one check may have missed its mark on either side, as "got 3, want 2" and
// "got 1, want 2" do. Where the message names no mark, it is taken to lie between none and several.
func OtherCount(a, b runner.Failure) bool {
	// The first, if it is a recorded one, may begin with what the test logged.
	alike := func(line string) bool {
		return quantity.ReplaceAllString(strings.TrimSpace(line), "$1#$3") == quantity.ReplaceAllString(FirstLine(b.Message), "$1#$3")
	}
	recorded := strings.Split(a.Message, "\n")
	a.Message = strings.Join(recorded[max(0, slices.IndexFunc(recorded, alike)):], "\n")
	// One of them may go on to fail further checks.
	lines := 1 + min(strings.Count(a.Message, "\n"), strings.Count(b.Message, "\n"))
	read := func(message string) (shape string, numbers []float64) {
		message = strings.Join(strings.Split(message, "\n")[:lines], " ")
		// Two quantities in a row each need a space of their own.
		message = strings.Join(strings.Fields(message), "  ")
		for _, match := range quantity.FindAllStringSubmatch(message, -1) {
			number, _ := strconv.ParseFloat(match[2], 64)
			numbers = append(numbers, number)
		}
		return quantity.ReplaceAllString(message, "$1#$3"), numbers
	}
	shape, these := read(a.Message)
	otherShape, those := read(b.Message)
	if shape != otherShape || len(these) != len(those) {
		return false
	}
	for i := range these {
		if these[i] == those[i] {
			continue
		}
		isMark := func(j int) bool { return j >= 0 && j < len(these) && these[j] == those[j] }
		between := func(j int) bool { return isMark(j) && (these[i]-these[j])*(those[i]-those[j]) < 0 }
		if isMark(i-1) || isMark(i+1) {
			return between(i-1) || between(i+1)
		}
		return min(these[i], those[i]) == 0 && max(these[i], those[i]) > 1
	}
	return false
}

// Mentions reports whether a place is among others.
func Mentions(places []report.Place, place report.Place) bool {
	return slices.ContainsFunc(places, func(p report.Place) bool { return p.Line == place.Line && SameFile(p.File, place.File) })
}

// SameFile allows for a log that gives only the end of a path, or a path on another machine.
func SameFile(a, b string) bool {
	return a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a)
}

// Symptom returns a failure as a report has it.
func Symptom(failure runner.Failure) report.TraceSymptom {
	symptom := report.TraceSymptom{Kind: failure.Kind, Message: failure.Message}
	if len(failure.Places) > 0 {
		symptom.Place = &failure.Places[0]
	}
	return symptom
}

// FirstLine returns the first line of a message.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
