// Package testtool finds the outside programs that tests call, and ports for them.
package testtool

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need returns the path of a program. Without it the test is skipped, except in CI, where it fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Installed returns a path under the folder of tools that .ci/test fills, or ends the test as Missing does.
func Installed(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(os.Getenv("DTPLAN_TOOLS"), path)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		Missing(t, path)
	}
	return path
}

// Missing ends a test that lacks something which .ci/test installs.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; run the tests with .ci/test, which installs it", what)
	}
	t.Skipf("%s is missing; run the tests with .ci/test, which installs it", what)
}
