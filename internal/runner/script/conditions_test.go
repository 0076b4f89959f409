package script

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func TestClockPatch(t *testing.T) {
	for _, c := range []struct {
		framework        *framework
		test, text, want string
	}{
		{jest, "is today",
			"test('is today', () => {\n  expect(day()).toBe(1);\n});\n",
			"afterEach(() => {\n  jest.useRealTimers();\n});\n\ntest('is today', () => {\n" +
				"  jest.useFakeTimers({ now: new Date('2031-03-01T05:00:00Z'), advanceTimers: true });\n  expect(day()).toBe(1);\n});\n"},
		{vitest, "a.test.js > is today",
			"import { expect, test } from \"vitest\"\n\ntest(\"is today\", () => {\n\texpect(day()).toBe(1)\n})\n",
			"import { afterEach, expect, test, vi } from \"vitest\"\n\nafterEach(() => {\n\tvi.useRealTimers()\n})\n\ntest(\"is today\", () => {\n" +
				"\tvi.setSystemTime(new Date(\"2031-03-01T05:00:00Z\"))\n\texpect(day()).toBe(1)\n})\n"},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.test.js"), []byte(c.text), 0o600))
		s := &suite{framework: c.framework, target: runner.Target{Root: dir}, call: call{dir: dir}, home: "a.test.js"}
		passing := runner.Conditions{Clock: time.Date(2031, 3, 1, 6, 0, 0, 0, time.FixedZone("", 3600))}
		patches, blocker := s.Patches(t.Context(), runner.Diagnosis{Test: c.test, Cause: report.CauseClock, Passing: passing})
		require.Len(t, patches, 1, blocker)
		require.Equal(t, c.want, string(patches[0].Files["a.test.js"]))
	}
}
