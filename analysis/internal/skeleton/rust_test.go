package skeleton

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

var cargoToolchain = toolchain{
	fixtures: "rust",
	project: files{
		"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2018\"\n[profile.dev]\ndebug = false\nincremental = false\ncodegen-units = 1\n",
		"src/lib.rs": "pub mod " + strings.Join(strings.Fields("batcher biller cluster consumer counter lease mailer notes pool prices seats wire"), ";\npub mod ") + ";\n",
	},
	run: func(t *testing.T, dir string, skeletons []Skeleton) []outcome {
		// As modules of one test, the skeletons cost one run of the compiler and the linker.
		name := func(written Skeleton) string { return strings.TrimSuffix(path.Base(written.File), ".rs") }
		var modules string
		for _, written := range skeletons {
			modules += "mod " + name(written) + ";\n"
		}
		files{"tests/all.rs": modules}.save(t, dir)
		built := mustRun(t, dir, testtool.Need(t, "cargo"), "test", "--offline", "--no-run", "--test=all", "--target-dir=target")
		require.NotContains(t, built, "warning")
		binary := regexp.MustCompile(`target/debug/deps/all-\w+`).FindString(built)
		return each(skeletons, func(written Skeleton) outcome {
			output, ok := command(t, dir, binary, name(written)+"::")
			return outcomeOf(output, ok, !strings.Contains(output, "1 passed"))
		})
	},
}

func TestRustSkeletonsCatchTheirBugs(t *testing.T) {
	t.Parallel()
	cargoToolchain.catches(t)
}
