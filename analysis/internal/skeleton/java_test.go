package skeleton

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/dtplan-action/internal/testtool"
)

var junitToolchain = toolchain{fixtures: "java", project: files{"pom.xml": "<artifactId>junit-jupiter</artifactId>"}, run: runJUnit("jupiter")}

func runJUnit(engine string) func(*testing.T, string, []Skeleton) []outcome {
	return func(t *testing.T, dir string, skeletons []Skeleton) []outcome {
		jar := tool(t, "junit/junit-platform-console-standalone.jar")
		sources, _ := filepath.Glob(filepath.Join(dir, "src/*/java/shop/*.java"))
		mustRun(t, dir, testtool.Need(t, "javac"), append([]string{
			"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--release=8", "-Xlint:all,-options,-classfile", "-Werror", "-proc:none", "-cp", jar, "-d", "classes",
		}, sources...)...)
		t.Log(command(t, dir, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar, "execute", "-cp", "classes", "--scan-classpath",
			"--include-engine=junit-"+engine, "--details=none", "--reports-dir=."))
		return reported(t, dir, "TEST-junit-"+engine+".xml", skeletons, func(written Skeleton) string {
			return strings.TrimSuffix(path.Base(written.File), ".java")
		})
	}
}

func TestJavaSkeletonsCatchTheirBugs(t *testing.T) {
	t.Parallel()
	junitToolchain.catches(t)
}

func TestJavaSkeletonsSkipUnderJUnit4(t *testing.T) {
	t.Parallel()
	f := readFixtures(t, "java")[0]
	f.bug["pom.xml"] = "<artifactId>junit</artifactId>"
	written := f.generate(t, f.bug.tree(t))
	f.bug[written.File] = written.Source
	toolchain{run: runJUnit("vintage")}.skips(t, f.bug, []Skeleton{written})
}
