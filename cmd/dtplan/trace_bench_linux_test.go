package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

// polluted makes a repository of 200 tests. The last fails once the 70th has run, and passes alone.
func polluted(b *testing.B, files map[string]string, testFile, test, pollute, check string) string {
	for i := 1; i <= 200; i++ {
		body := map[int]string{70: pollute, 200: check}[i]
		files[testFile] += fmt.Sprintf(test, i, body)
	}
	dir := b.TempDir()
	for name, text := range files {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	benchGit(b, dir, "init", "-q")
	return dir
}

// traced measures a trace that ends with a proven cause and a verified patch.
func traced(b *testing.B, dir string, command ...string) cost {
	took, output := measureExit(b, dir, exitNo, append([]string{"dtplan", "trace", "--budget", "1h", "--"}, command...)...)
	require.Contains(b, output, "WIN: PASS")
	return took
}

// BenchmarkTraceGo compares a whole trace with one run of the failing tests. Only the standard library is compiled before.
func BenchmarkTraceGo(b *testing.B) {
	project := func() string {
		return polluted(b, map[string]string{
			"go.mod": "module example.com/shop\n\ngo 1.24\n", "shop.go": "package shop\n\nvar closed bool\n",
			"shop_test.go": "package shop\n\nimport \"testing\"\n",
		}, "shop_test.go", "\nfunc Test%d(t *testing.T) {\n\t%s\n}\n", "closed = true", "if closed {\n\t\tt.Error(\"closed\")\n\t}")
	}
	traced(b, project(), "go", "test")
	var r ratios
	for b.Loop() {
		once, _ := measureExit(b, project(), 1, "go", "test")
		r.add(traced(b, project(), "go", "test"), once)
	}
	r.report(b, "go-test")
}

// BenchmarkTracePython compares a whole trace with detect-test-pollution, which stops once it has named the polluter.
func BenchmarkTracePython(b *testing.B) {
	peer := testtool.Need(b, "detect-test-pollution")
	dir := polluted(b, map[string]string{"shop.py": "closed = False\n", "test_shop.py": "import shop\n"},
		"test_shop.py", "\n\ndef test_%d():\n    assert shop\n    %s\n", "shop.closed = True", "assert not shop.closed")
	var r ratios
	for b.Loop() {
		theirs, output := measureExit(b, dir, 0, peer, "--failing-test", "test_shop.py::test_200", "--tests", ".")
		require.Contains(b, output, "test_shop.py::test_70")
		r.add(traced(b, dir, filepath.Join(filepath.Dir(peer), "pytest")), theirs)
	}
	r.report(b, "detect-test-pollution")
}
