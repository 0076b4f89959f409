package golang_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/testtool"
	"github.com/org/dtplan-action/internal/trace"
)

// flake is a planted failure, and what its trace must find.
type flake struct {
	test, message, cause string
	// culprit is the test that is named, state the state, and patch a line that the verified patch adds.
	culprit, state, patch string
}

func TestTracesTestsThatDependOnOthers(t *testing.T) {
	t.Parallel()
	traceFlakes(t, "order.txtar", []flake{
		{"TestQuiet", "too loud", report.CausePolluter, "TestVerbose", "log.level", "t.Cleanup(func() { log.SetLevel(oldLevel) })"},
		{"TestRegion", "wrong region", report.CausePolluter, "TestMovesRegion", "$SHOP_REGION", `t.Setenv("SHOP_REGION", "us")`},
		{"TestNoPrices", "prices left over", report.CausePolluter, "TestAddsPrice", "shop.prices", "prices = maps.Clone(prices)"},
		{"TestReadsHere", "not here", report.CausePolluter, "TestWanders", "the working directory", "t.Chdir(os.TempDir())"},
		{"TestNoLock", "locked", report.CausePolluter, "TestLocks", "$TMPDIR/shop.lock", `os.Remove(filepath.Join(os.TempDir(), "shop.lock"))`},
		{"TestNobodyListens", "somebody is there", report.CausePolluter, "TestLeaks", "a goroutine of shop.TestLeaks", ""},
		{`TestSuite/is_"empty"_(a+b)/[c]$`, "not empty", report.CausePolluter, "TestSuite/adds", "TestSuite.items", ""},
		{"TestCart/TestIsEmpty", "the cart is full", report.CausePolluter, "TestCart/TestAdds", "cartSuite.cart", "+func (s *cartSuite) SetupTest() {"},
		{"TestDiscounts/full_price", "too cheap", report.CausePolluter, "TestDiscounts/sale", "shop.discount", "\t\toldDiscount := discount"},
		{"TestContent", "both at once", report.CausePolluter, "TestHungers TestThirsts", "shop.hungry", "oldHungry := hungry"},
		{"TestFirstSale", "not the first", report.CausePolluter, "TestSells", "shop.till", "till = NewTill()"},
		{"TestCalm", "not calm", report.CausePolluter, "TestMoods", "shop.mood", "oldMood := mood"},
		{"TestCurrency", "no currency", report.CauseBrittle, "TestSetsCurrency", "shop.Currency", `Currency = "EUR"`},
		{"TestLoad", "not loaded", report.CauseNonIdempotent, "", "shop.loading", "loading = sync.Once{}"},
		{"TestOverlap", "mode changed", report.CauseParallel, "TestSwitchesMode", "shop.mode", "// Not parallel: it changes mode"},
	})
}

func TestTracesTestsThatFailByThemselves(t *testing.T) {
	t.Parallel()
	traceFlakes(t, "conditions.txtar", []flake{
		{test: "TestNames", message: "out of order", cause: report.CauseIteration, patch: "slices.Sort(names)"},
		{test: "TestDice", message: "unlucky", cause: report.CauseSeed, patch: "rand.NewSource(1)"},
		{test: "TestNextSecond", message: "no such second", cause: report.CauseClock, patch: "now := time.Date("},
		{test: "TestEpoch", message: "wrong hour", cause: report.CauseTimezone, patch: "time.Local = time.UTC"},
		{test: "TestHourStart", message: "not on the hour", cause: report.CauseTimezone},
		{test: "TestSleeps", message: "not done", cause: report.CauseAsyncWait, patch: "; w.Done() != 1 && time.Now().Before(deadline); {"},
		{test: "TestDeadline", message: "too slow", cause: report.CauseTimeout},
		{test: "TestCounts", message: "testing.go:1: race detected during execution of test", cause: report.CauseRace},
		{test: "TestListens", message: "cannot listen", cause: report.CausePort, patch: `"127.0.0.1:0"`},
		{test: "TestLooksUp", message: "no network", cause: report.CauseNetwork},
	})
}

// traceFlakes traces them all from one log, so that they share their builds.
func traceFlakes(t *testing.T, fixture string, flakes []flake) {
	dir, files := extract(t, fixture)
	var log strings.Builder
	for _, f := range flakes {
		fmt.Fprintf(&log, "--- FAIL: %s (0.00s)\n    %s\nFAIL\t%s\t0.1s\n", f.test, f.message, packageOf(files, f.test))
	}
	got, err := trace.Run(t.Context(), trace.Request{Dir: dir, Env: append(os.Environ(), "TZ=UTC"), Budget: time.Hour, Logs: []trace.Log{{Data: []byte(log.String())}}})
	require.NoError(t, err)
	require.Len(t, got.Results, len(flakes))
	for i, f := range flakes {
		t.Run(f.test, func(t *testing.T) {
			result := got.Results[i]
			require.Equal(t, f.cause, result.Cause, "%+v", result)
			assert.True(t, result.Proven && result.ReproChecked, "%+v", result)
			assert.Equal(t, f.culprit, strings.Join(append(result.Polluters, result.Needs...), " "))
			assert.Equal(t, f.state, strings.Join(result.State, " "))
			assert.Equal(t, markedRoot(files, f.test), result.Root)
			assert.Equal(t, f.patch != "", result.Fix.Verified, result.Fix.Blocker)
			assert.Contains(t, result.Fix.Patch, f.patch)
		})
	}
	assert.Equal(t, files, contents(t, dir), "the user's files are as they were")
}

func extract(t *testing.T, fixture string) (dir string, files map[string]string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", fixture))
	require.NoError(t, err)
	for i, file := range archive.Files {
		if bytes.Contains(file.Data, []byte("FREEPORT")) {
			archive.Files[i].Data = bytes.ReplaceAll(file.Data, []byte("FREEPORT"), []byte(strconv.Itoa(testtool.Port(t))))
		}
	}
	dir = t.TempDir()
	require.NoError(t, txtar.Write(archive, dir))
	return dir, contents(t, dir)
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func packageOf(files map[string]string, test string) string {
	top, _, _ := strings.Cut(test, "/")
	for name, text := range files {
		if strings.Contains(text, "func "+top+"(") {
			return path.Join("example.com/shop", path.Dir(name))
		}
	}
	return ""
}

func markedRoot(files map[string]string, test string) *report.Place {
	for name, text := range files {
		if before, _, marked := strings.Cut(text, "// root of "+test+"\n"); marked {
			return &report.Place{File: name, Line: 1 + strings.Count(before, "\n")}
		}
	}
	return nil
}
