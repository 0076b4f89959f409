package script

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var (
	jestFile  = regexp.MustCompile(`^ ?(PASS|FAIL) +(?:.+? +)??(` + sourceFile + `)(?: \(.*\))?$`)
	jestSeed  = regexp.MustCompile(`^Seed: +(-?\d+)$`)
	jestFrame = regexp.MustCompile(`^\s+at (?:.*\()?(?:file://)?([^()]+?):(\d+):\d+\)?$`)

	vitestFailure = regexp.MustCompile(`^ ?FAIL +(?:\S+ +)??(` + sourceFile + `)( > .*| \[ .* \])$`)
	vitestSeed    = regexp.MustCompile(`Running tests with seed "(-?\d+)"`)
	vitestFrame   = regexp.MustCompile(`^ *❯ (?:.* )?(\S+):(\d+):\d+$`)
	vitestPart    = regexp.MustCompile(`^⎯+ (.+?)(?: \d+)? ⎯+$`)
	vitestOrigin  = regexp.MustCompile(`^This error originated in "(.+)" test file`)
)

// explain reads the lines under a failure's heading. Its place is the innermost line of the test's file, or else of
// the project, as the plugin has it.
func explain(s *runner.Symptom, line string, frame *regexp.Regexp) {
	match := frame.FindStringSubmatch(line)
	if match == nil {
		s.Message = cmp.Or(s.Message, strings.TrimSpace(line))
		return
	}
	number, _ := strconv.Atoi(match[2])
	place := report.Place{File: strings.ReplaceAll(match[1], `\`, "/"), Line: number}
	own := func(p report.Place) bool {
		return s.Package != "" && (strings.HasSuffix("/"+p.File, "/"+s.Package) || strings.HasSuffix(s.Package, "/"+p.File))
	}
	if strings.Contains(place.File, "node_modules") || strings.HasPrefix(place.File, "node:") {
		return
	}
	if own(place) && (len(s.Places) == 0 || !own(s.Places[0])) {
		s.Places = []report.Place{{File: s.Package, Line: number}}
	} else if len(s.Places) == 0 {
		s.Places = []report.Place{place}
	}
}

func failed(file, test string) runner.Symptom {
	return runner.Symptom{Package: strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./"), Test: test, Failure: runner.Failure{Kind: runner.KindFailure}}
}

func readJestLog(log string) []runner.Symptom {
	if !strings.Contains(log, "● ") {
		return nil
	}
	var symptoms []runner.Symptom
	// The seed comes last, in the summary of the session that began at this symptom.
	file, session, open := "", 0, false
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		title, isHeading := strings.CutPrefix(line, "  ● ")
		if match := jestFile.FindStringSubmatch(line); match != nil {
			if file, open = "", false; match[1] == "FAIL" {
				file = match[2]
			}
		} else if match := jestSeed.FindStringSubmatch(line); match != nil {
			for ; session < len(symptoms); session++ {
				symptoms[session].Seed, symptoms[session].Shuffled = match[1], true
			}
		} else if strings.HasPrefix(line, "Tests: ") {
			file, session, open = "", len(symptoms), false
		} else if isHeading {
			if open = file != "" && title != "Console"; open {
				symptoms = append(symptoms, failed(file, title))
			}
		} else if open {
			explain(&symptoms[len(symptoms)-1], line, jestFrame)
		}
	}
	for i := range symptoms {
		if s := &symptoms[i]; s.Test == suiteFailed {
			s.Test, s.Kind = "", runner.KindBuild
		}
	}
	return once(symptoms)
}

var (
	nonePassed = regexp.MustCompile(`(?m)^ *Tests:? +\d+ (?:skipped|todo)|^No test(?:s| files) found`)
	somePassed = regexp.MustCompile(`(?m)^ *Tests:? .*\b\d+ passed`)
)

func ranNothing(output string) bool {
	output = runner.StripColor(output)
	return nonePassed.MatchString(output) && !somePassed.MatchString(output)
}

// once drops the repeats: a test may fail in two ways, and jest prints all failures again at the end.
func once(symptoms []runner.Symptom) []runner.Symptom {
	var kept []runner.Symptom
	seen := map[[2]string]bool{}
	for _, s := range symptoms {
		if key := [2]string{s.Package, s.Test}; !seen[key] && s.Package != "" {
			seen[key], kept = true, append(kept, s)
		}
	}
	return kept
}

func readVitestLog(log string) []runner.Symptom {
	if !strings.Contains(log, "⎯") {
		return nil
	}
	var symptoms []runner.Symptom
	// Headings that follow each other share one error, which is read into the last of them.
	seed, part, open := "", "", 0
	share := func() {
		for i := len(symptoms) - open; i < len(symptoms)-1; i++ {
			symptoms[i].Message = symptoms[len(symptoms)-1].Message
			if symptoms[i].Package == symptoms[len(symptoms)-1].Package {
				symptoms[i].Places = symptoms[len(symptoms)-1].Places
			}
		}
		open = 0
	}
	add := func(s runner.Symptom) {
		s.Seed, s.Shuffled = seed, seed != ""
		symptoms, open = append(symptoms, s), open+1
	}
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \n")
		if match := vitestFailure.FindStringSubmatch(line); match != nil {
			s := failed(match[1], match[1]+match[2])
			if strings.HasPrefix(match[2], " [") {
				s.Test, s.Kind = "", runner.KindBuild
			} else if part == "Failed Suites" {
				s.Test = ""
			}
			add(s)
		} else if strings.HasPrefix(line, "⎯") {
			share()
			if match := vitestPart.FindStringSubmatch(line); match != nil {
				if part = match[1]; part == "Unhandled Rejection" || part == "Uncaught Exception" {
					add(failed("", ""))
				}
			}
		} else if strings.HasPrefix(line, " RUN ") {
			seed = ""
		} else if match := vitestSeed.FindStringSubmatch(line); match != nil {
			seed = match[1]
		} else if match := vitestOrigin.FindStringSubmatch(line); match != nil && open > 0 {
			symptoms[len(symptoms)-1].Package = match[1]
		} else if open > 0 {
			explain(&symptoms[len(symptoms)-1], line, vitestFrame)
		}
	}
	share()
	return once(symptoms)
}
