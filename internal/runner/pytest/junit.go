package pytest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/runner"
)

func readJUnit(cases []junit.Case) []runner.Symptom {
	var symptoms []runner.Symptom
	for _, c := range cases {
		if !c.Failed {
			continue
		}
		s := &section{collecting: c.Class == ""}
		for line := range strings.Lines(c.Text) {
			s.read(strings.TrimRight(line, "\r\n"))
		}
		if len(s.frames) == 0 && c.Suite != "pytest" && !strings.HasSuffix(c.File, ".py") {
			continue
		}
		if s.diff != nil {
			symptoms = append(symptoms, s.mismatch())
			continue
		}
		if s.collecting {
			file := strings.ReplaceAll(c.Name, ".", "/") + ".py"
			failure := s.failure(file)
			failure.Kind = runner.KindBuild
			symptoms = append(symptoms, runner.Symptom{Package: file, Failure: failure})
			continue
		}
		test := nodeOf(c, s)
		failure := s.failure(fileOf(test))
		failure.Message = cmp.Or(failure.Message, c.Message)
		// The report holds no order: under xdist or a shuffle, it may have been any.
		symptoms = append(symptoms, runner.Symptom{Package: session, Test: test, Failure: failure, Shuffled: true, Passed: c.Flaky, Time: c.Time})
	}
	return symptoms
}

// nodeOf rebuilds a node id. The class name joins folders, module and classes with dots, so the traceback or else a
// capital letter must tell where the module ends.
func nodeOf(c junit.Case, s *section) string {
	parts := strings.Split(c.Class, ".")
	end := len(parts)
	for end > 1 && parts[end-1] != "" && unicode.IsUpper(rune(parts[end-1][0])) {
		end--
	}
	for size := range parts {
		file := strings.Join(parts[:size+1], "/") + ".py"
		if file == c.File || pickSection([]*section{s, {}}, file) != nil {
			end = size + 1
		}
	}
	return strings.Join(slices.Concat([]string{strings.Join(parts[:end], "/") + ".py"}, parts[end:], []string{c.Name}), "::")
}
