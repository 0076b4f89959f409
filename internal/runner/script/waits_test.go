package script

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func TestSleepGoesWithItsComment(t *testing.T) {
	dir := t.TempDir()
	text := "test('saves', async () => {\n  save();\n\n  // Let it settle.\n  await sleep(9);\n\n  expect(a).toBe(1);\n});\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.test.js"), []byte(text), 0o600))
	s := &suite{framework: vitest, target: runner.Target{Root: dir}, call: call{dir: dir}, home: "a.test.js"}
	sleep := runner.Site{Kind: runner.SiteSleep, Place: report.Place{File: "a.test.js", Line: 5}}
	patches, blocker := s.Patches(t.Context(), runner.Diagnosis{Test: "saves", Cause: report.CauseAsyncWait, Sites: []runner.Site{sleep}})
	require.Len(t, patches, 1, blocker)
	require.Equal(t, "test('saves', async () => {\n  save();\n\n  await vi.waitFor(() => expect(a).toBe(1), { timeout: 4000 });\n});\n",
		string(patches[0].Files["a.test.js"]))
}

func TestWaitPatch(t *testing.T) {
	const (
		library = "import { render, waitFor } from '@testing-library/react';\n"
		sleep   = "await new Promise((resolve) => setTimeout(resolve, 10));\n"
	)
	for name, c := range map[string]struct {
		framework                 *framework
		head, body, want, blocker string
	}{
		"one line": {framework: vitest, body: "  expect(saved).toEqual([1]);\n",
			want: "  await vi.waitFor(() => expect(saved).toEqual([1]), { timeout: 4000 });\n"},
		"a read and its checks": {framework: vitest, body: "  const { a } = await read();\n  expect(a).toBe(1);\n  expect(b).toBe(2);\n  stop();\n",
			want: "  await vi.waitFor(async () => {\n    const { a } = await read();\n    expect(a).toBe(1);\n    expect(b).toBe(2);\n  }, { timeout: 4000 });\n  stop();\n"},
		"a read that is used later": {framework: vitest, body: "  const a = read();\n  expect(a).toBe(1);\n  use(a);\n",
			want: "  await vi.waitFor(() => {\n    const a = read();\n    expect(a).toBe(1);\n  }, { timeout: 4000 });\n  const a = read();\n  expect(a).toBe(1);\n  use(a);\n"},
		"Testing Library": {framework: jest, head: library, body: "  expect(saved).toEqual([1]);\n",
			want: "  await waitFor(() => expect(saved).toEqual([1]), { timeout: 4000 });\n"},
		"a comparison": {framework: jest, body: "  expect(saved).toHaveLength(1);\n",
			want: "  const deadline = Date.now() + 4000;\n  while (saved.length !== 1 && Date.now() < deadline) {\n    " + sleep + "  }\n  expect(saved).toHaveLength(1);\n"},
		"any other check": {framework: jest, body: "  expect(a || b).toBe(1);\n",
			want: "  for (const deadline = Date.now() + 4000; ; ) {\n    try {\n      expect(a || b).toBe(1);\n      break;\n    } catch (error) {\n" +
				"      if (Date.now() > deadline) throw error;\n      " + sleep + "    }\n  }\n"},
		"a call that acts": {framework: vitest, body: "  expect(queue.shift()).toBe(1);\n", blocker: "repeat the call of `shift`"},
		"no check":         {framework: jest, body: "  stop();\n", blocker: "no assertion follows the read"},
	} {
		dir, head := t.TempDir(), c.head+"test('saves', async () => {\n  save();\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.test.js"), []byte(head+c.body+"});\n"), 0o600))
		s := &suite{framework: c.framework, target: runner.Target{Root: dir}, call: call{dir: dir}, home: "a.test.js"}
		read := runner.Site{Kind: runner.SiteRead, Place: report.Place{File: "a.test.js", Line: 3 + min(len(c.head), 1)}}
		patches, blocker := s.Patches(t.Context(), runner.Diagnosis{Test: "saves", Cause: report.CauseInterleaving, Sites: []runner.Site{read}})
		if c.blocker != "" {
			require.Contains(t, blocker, c.blocker, name)
			continue
		}
		require.Len(t, patches, 1, "%s: %s", name, blocker)
		require.Equal(t, head+c.want+"});\n", string(patches[0].Files["a.test.js"]), name)
	}
}
