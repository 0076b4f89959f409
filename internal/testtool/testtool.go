// Package testtool finds the outside programs that tests call, and ports for them.
package testtool

import (
	"os"
	"os/exec"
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

// Missing ends a test that lacks something which .ci/test installs.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; run the tests with .ci/test, which installs it", what)
	}
	t.Skipf("%s is missing; run the tests with .ci/test, which installs it", what)
}
