package skeleton

import (
	"path"
	"strings"
	"testing"
)

var pytestToolchain = toolchain{
	fixtures: "python", project: files{"pyproject.toml": "", "shop/__init__.py": ""},
	run: func(t *testing.T, dir string, skeletons []Skeleton) []outcome {
		mustRun(t, dir, tool(t, "pytest/bin/ruff"), "check", "--isolated", "--no-cache", "--select=E9,F401,F63,F7", "tests")
		// The test that is stuck on its bug is waited for only once.
		t.Log(command(t, dir, tool(t, "pytest/bin/python"), "-m", "pytest", "--junitxml=report.xml", "--tb=short", "-k", "not hub_publish_under or 0]"))
		return reported(t, dir, "report.xml", skeletons, func(written Skeleton) string {
			return strings.TrimSuffix(path.Base(written.File), ".py")
		})
	},
}

func TestPythonSkeletonsCatchTheirBugs(t *testing.T) {
	t.Parallel()
	pytestToolchain.catches(t)
}
