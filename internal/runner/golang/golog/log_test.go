package golog

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/org/dtplan-action/internal/junit"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func recorded(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func spelled(symptoms []runner.Symptom) []string {
	var lines []string
	for _, s := range symptoms {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %q %s", path.Base(s.Package), s.Test, s.Kind, s.Message, s.Seed)))
	}
	return lines
}

// The recordings are gotestsum 1.13's, of ../testdata/failures.txtar.
func TestReadsGotestsum(t *testing.T) {
	for _, name := range []string{"gotestsum.pkgname.log", "gotestsum.testname.log"} {
		assert.ElementsMatch(t, []string{
			`panics TestOuter/inner panic "panic: boom" 5`,
			`plain TestTable/a/b_c failure "first line\nsecond line" 5`,
			`plain Example failure "got:\none\nwant:\ntwo" 5`,
			`setup  exit "no database"`,
			`unbuilt  build "undefined: missing"`,
		}, spelled(readLog(recorded(t, name))), name)
	}
	cases, err := junit.Parse(recorded(t, "gotestsum.xml"))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		`panics TestOuter/inner panic "panic: boom"`,
		`plain TestTable/a/b_c failure "first line\nsecond line"`,
		`plain Example failure "got:\none\nwant:\ntwo"`,
		`setup  exit "no database"`,
		`unbuilt  build "the package could not be built"`,
	}, spelled(ReadJUnit(cases)))
}

func TestFailedCheckOutranksTheBubblesPanic(t *testing.T) {
	const crash = "panic: deadlock: main bubble goroutine has exited but blocked goroutines remain"
	for said, want := range map[string]string{"    a_test.go:9: too early\n": `failure "too early"`, "": `panic "` + crash + `"`} {
		log := "--- FAIL: TestTick (0.00s)\n" + said + crash + " [recovered, repanicked]\n\ngoroutine 7 [running]:\ntesting.tRunner.func1()\n\t/go/src/testing/testing.go:1 +0x1\nFAIL\tm/a\t0.1s\n"
		assert.Equal(t, []string{"a TestTick " + want}, spelled(readLog(log)))
	}
}

func TestCrashOutsideATestsGoroutineNamesItsOwner(t *testing.T) {
	const worker = "m/a.(*Pool).run()\n\t/ci/pool.go:9 +0x1\n"
	for stack, want := range map[string]string{
		"m/a.TestUpload.func1({0x0?})\n\t/ci/a_test.go:5 +0x1\n" + worker:            "TestUpload",
		worker + "created by m/a.TestStart in goroutine 6\n\t/ci/a_test.go:7 +0x1\n": "TestStart",
		worker + "created by m/a.TestMain in goroutine 1\n\t/ci/a_test.go:7 +0x1\n":  "",
		"m/a.TestConnection()\n\t/ci/dial.go:5 +0x1\n" + worker:                      "",
	} {
		symptoms := readLog("panic: boom\n\ngoroutine 7 [running]:\n" + stack + "FAIL\tm/a\t0.1s\n")
		require.Len(t, symptoms, 1)
		assert.Equal(t, []string{"", want}, []string{symptoms[0].Test, symptoms[0].Owner}, stack)
	}
}

func TestCheckInAHelperComesBeforeItsCall(t *testing.T) {
	for line, want := range map[int][]report.Place{
		42: {{File: "a_test.go", Line: 42}, {File: "a_test.go", Line: 9}},
		9:  {{File: "a_test.go", Line: 9}},
	} {
		log := fmt.Sprintf("--- FAIL: TestJoin (0.00s)\n    a_test.go:9: \n        \tError Trace:\t/ci/a_test.go:%d\n        \tError:      \tShould be true\nFAIL\tm/a\t0.1s\n", line)
		assert.Equal(t, want, readLog(log)[0].Places)
	}
}

func TestOneNameInTwoPackagesIsTwoTests(t *testing.T) {
	symptoms := ReadJUnit([]junit.Case{
		{Suite: "m/a", Class: "a", Name: "TestGet", Failed: true, Text: "    a_test.go:3: no"},
		{Suite: "m/b", Class: "b", Name: "TestGet"},
		{Suite: "pytest", Class: "tests.test_a", Name: "test_get", Failed: true},
	})
	require.Equal(t, []string{`a TestGet failure "no"`}, spelled(symptoms))
	assert.False(t, symptoms[0].Passed)
}

const testifyLog = "-test.shuffle 17\n--- FAIL: TestCafé (0.00s)\n    cart_test.go:12: \n" +
	"        \tError Trace:\t/src/cart_test.go:12\n        \tError:      \tNot equal: \n        \t            \texpected: 1\n" +
	"        \tTest:       \tTestCafé\nFAIL\nFAIL\texample.com/cart\t0.004s\n"

func TestLogAsItWasSaved(t *testing.T) {
	want := readLog(testifyLog)
	require.Equal(t, []string{`cart TestCafé failure "Not equal: \nexpected: 1" 17`}, spelled(want))
	require.Equal(t, 4*time.Millisecond, want[0].Took)
	eachLine := func(format string) (text string) {
		for line := range strings.Lines(testifyLog) {
			text += fmt.Sprintf(format, strings.TrimSuffix(line, "\n"))
		}
		return text
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(eachLine("%s\r\n"))
	require.NoError(t, err)
	for name, log := range map[string]string{
		"a GitHub job log":  "\ufeff" + eachLine("2026-03-04T05:06:07.1234567Z %s\n"),
		"gh run view --log": eachLine("test\tRun tests\t2026-03-04T05:06:07.1234567Z %s\n"),
		"colour":            eachLine("\x1b[31m%s\x1b[0m\n"),
		"CR LF":             eachLine("%s\r\n"),
		"no-break spaces":   strings.ReplaceAll(testifyLog, " ", "\u00a0"),
		"padding":           strings.ReplaceAll(testifyLog, "s)\n", "s)   \n"),
		"UTF-16":            wide,
	} {
		clean, _ := runner.Clean([]byte(log))
		assert.Equal(t, want, readLog(clean), name)
	}
	_, failedAt := runner.Clean([]byte(eachLine("2026-03-04T05:06:07Z %s\n")))
	assert.Equal(t, time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), failedAt)
}

const raceLog = `==================
WARNING: DATA RACE
Read at 0x00c0001 by goroutine 9:
  net/http.(*Server).Serve()
      /opt/go/src/net/http/server.go:3404 +0x36f

Previous write at 0x00c0001 by goroutine 8:
  example.com/web.TestServe()
      /ci/web_test.go:21 +0x2d1

Goroutine 9 (running) created at:
  net/http/httptest.NewServer()
      /opt/go/src/net/http/httptest/server.go:106 +0x3a
  example.com/web.TestServe()
      /ci/web_test.go:20 +0x1c4
==================
--- FAIL: TestServe (0.01s)
    testing.go:1712: race detected during execution of test
FAIL	example.com/web	0.1s
`

const timeoutLog = `panic: test timed out after 1m0s
	running tests:
		TestSync (1m0s)
		TestSync/stalls (59s)

goroutine 7 [running]:
testing.(*M).startAlarm.func1()
	/opt/go/src/testing/testing.go:2802 +0x354
FAIL	example.com/sync	60.1s
`

func TestRaceAndTimeOut(t *testing.T) {
	symptoms := readLog(raceLog + timeoutLog)
	require.Equal(t, []string{`web TestServe race "race detected during execution of test"`, `sync TestSync/stalls timeout "panic: test timed out after 1m0s"`}, spelled(symptoms))
	assert.Equal(t, []report.Place{{File: "/ci/web_test.go", Line: 21}, {File: "/ci/web_test.go", Line: 20}}, symptoms[0].Race)
}

func TestOtherRunnersLogsAreLeftAlone(t *testing.T) {
	assert.Empty(t, readLog("FAIL src/a.test.js (5.1 s)\n FAIL  a.test.ts > b\nFAILED t.py::test_a - panic: x\ntest a ... FAILED\npanic: elsewhere\n"))
}

func TestFilterThatMatchesNothing(t *testing.T) {
	const none, some = "ok  \tm/a\t0.1s [no tests to run]\n?   \tm/b\t[no test files]\n", "ok  \tm/c\t(cached)\n"
	asJSON := func(line string) string { return fmt.Sprintf(`{"Action":"output","Output":%q}`+"\n", line) }
	assert.True(t, RanNothing(none))
	assert.True(t, RanNothing(asJSON(none)))
	assert.False(t, RanNothing(none+some))
	assert.False(t, RanNothing(asJSON(none)+asJSON(some)))
	assert.False(t, RanNothing("lint passed\n"))
}

func TestSubtestWithManySlashesKeepsItsParent(t *testing.T) {
	name := "TestPath/" + strings.Repeat("a/", 1000)
	symptoms := readLog("--- FAIL: TestPath (0.00s)\n    --- FAIL: " + name + " (0.00s)\n")
	require.Len(t, symptoms, 1)
	assert.Equal(t, name, symptoms[0].Test)
}

func FuzzReadLog(f *testing.F) {
	for _, seed := range []string{testifyLog, raceLog, timeoutLog, "=== RUN   TestA\n=== PAUSE TestA\n=== FAIL: p TestA (0.00s)\n",
		`{"Action":"output","Package":"p","Output":"--- FAIL: TestA (0.00s)\n"}` + "\n" + `{"Action":"fail","Package":"p"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log string) {
		symptoms := readLog(log)
		for _, name := range []string{"TestMain", "TestA", "[build failed]"} {
			symptoms = append(symptoms, ReadJUnit([]junit.Case{{Suite: "p", Name: name, Failed: true, Text: log}})...)
		}
		for _, s := range symptoms {
			require.NotEmpty(t, s.Kind)
		}
	})
}
