package golog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
)

func TestReadsGinkgoInEachFormat(t *testing.T) {
	const (
		shelf = "a shelf starts empty: panic: not empty [36]"
		label = "a label names the unit (kg) [fast]: wrong unit [14]"
		retry = "is weighed:  [] passed"
	)
	want := map[string][]string{
		"--seed=3":                        {"3", shelf, retry, label},
		"-v":                              {"3", shelf, retry, label},
		"-vv":                             {"3", shelf, "is weighed: the scales are cold [58] passed", "a label [fast] names the unit (kg): wrong unit [14]"},
		"--succinct --procs=2":            {"3 spread", retry, label},
		"--github-output --randomize-all": {"3 --randomize-all", retry, shelf, label},
		"--junit-report":                  {"3", shelf, label},
	}
	archive, err := txtar.ParseFile("../testdata/ginkgo.txtar")
	require.NoError(t, err)
	require.Len(t, archive.Files, len(want))
	for _, file := range archive.Files {
		log := string(file.Data)
		specs := ReadSpecs(log)
		if junit.Is(log) {
			cases, err := junit.Parse(log)
			require.NoError(t, err)
			specs = ReadSpecReport(cases)
		}
		require.NotEmpty(t, specs, file.Name)
		got := []string{specs[0].Seed + map[bool]string{true: " spread"}[specs[0].Spread]}
		for _, s := range specs {
			var lines []int
			for _, place := range s.Places {
				lines = append(lines, place.Line)
			}
			got = append(got, fmt.Sprintf("%s: %s %v%s", s.Test, s.Message, lines, map[bool]string{true: " passed"}[s.Passed]))
			assert.Equal(t, "/src/shop/stock", s.Package)
		}
		assert.Equal(t, want[file.Name], got, file.Name)
		assert.Empty(t, ReadTests(log), "the Go test fails only because its specs do")
	}
}

func TestGinkgoFailureOutsideAnySpecIsTheGoTests(t *testing.T) {
	const start = "Running Suite: Stock - /src/stock\nRandom Seed: 3\n" + specFence + "\n"
	log := start + "[BeforeSuite] [FAILED] [0.001 seconds]\n[BeforeSuite] \n/src/stock/suite_test.go:9\n\n  [FAILED] no database\n" +
		"  In [BeforeSuite] at: /src/stock/suite_test.go:11 @ 03/04/26 05:06:07\n" + specFence + "\nRan 0 of 7 Specs in 0.001 seconds\n--- FAIL: TestStock (0.00s)\n"
	assert.Empty(t, ReadSpecs(log))
	tests := ReadTests(log)
	require.Len(t, tests, 1)
	assert.Equal(t, []string{"/src/stock", "TestStock", "no database"}, []string{tests[0].Package, tests[0].Test, tests[0].Message})

	cut := ReadTests(start + "•••")
	require.Len(t, cut, 1)
	assert.Equal(t, runner.CutShort(), cut[0].Failure)
}

func TestReadsTheGinkgoCommand(t *testing.T) {
	for line, want := range map[string]string{
		"ginkgo": "[.] [] []",
		"bin/ginkgo-v2.32.0 run -r -p --timeout 1h --trace --tags db --randomize-all --focus a pkg -- -own": "[./pkg/...] [-tags=db] [-ginkgo.randomize-all=true -ginkgo.focus=a -own]",
		"go run github.com/onsi/ginkgo/v2/ginkgo@latest --procs 4 --label-filter=fast ./...":                "[./...] [] [-ginkgo.label-filter=fast]",
		"go tool ginkgo -r":       "[./...] [] []",
		"go test ./ginkgo":        "[./ginkgo] [] []",
		"ginkgo build ./...":      "",
		"go install ./cmd/ginkgo": "",
		"echo installing ginkgo":  "",
	} {
		got := ""
		for _, call := range gocmd.ReadCall(strings.Fields(line), "/src", nil) {
			got = fmt.Sprint(call.Packages, call.Build, call.Extra)
		}
		assert.Equal(t, want, got, line)
	}
}
