package skeleton

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const strictTypeScript = `{"compilerOptions": {
	"strict": true, "noUnusedLocals": true, "noUnusedParameters": true, "noUncheckedIndexedAccess": true, "noImplicitReturns": true,
	"noPropertyAccessFromIndexSignature": true, "exactOptionalPropertyTypes": true, "skipLibCheck": true, "noEmit": true,
	"target": "es2017", "module": "preserve", "moduleResolution": "bundler", "types": ["node"]
}, "include": ["src"]}`

func linkModules(t *testing.T, dir string) {
	require.NoError(t, os.Symlink(tool(t, "jest/node_modules"), filepath.Join(dir, "node_modules")))
}

var vitestToolchain = toolchain{
	fixtures: "typescript",
	project:  files{"package.json": `{"type": "module", "devDependencies": {"vitest": "*"}}`, "tsconfig.json": strictTypeScript},
	run: func(t *testing.T, dir string, skeletons []Skeleton) []outcome {
		linkModules(t, dir)
		mustRun(t, dir, "node_modules/.bin/tsc")
		t.Log(command(t, dir, "node_modules/.bin/vitest", "run", "--pool=threads", "--no-isolate", "--maxWorkers=1", "--no-cache",
			"--reporter=junit", "--outputFile=report.xml"))
		return reported(t, dir, "report.xml", skeletons, func(written Skeleton) string { return written.File })
	},
}

func TestTypeScriptSkeletonsCatchTheirBugs(t *testing.T) {
	t.Parallel()
	vitestToolchain.catches(t)
}

func TestJavaScriptSkeletonsRunUnderEachRunner(t *testing.T) {
	for runner, program := range map[string]string{"jest": "jest/node_modules/.bin/jest", "mocha": "mocha/node_modules/.bin/mocha", "node": ""} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			toolchain{
				fixtures: "javascript", project: files{"package.json": `{"devDependencies": {"` + runner + `": "*"}}`},
				run: func(t *testing.T, dir string, skeletons []Skeleton) []outcome {
					return each(skeletons, func(written Skeleton) outcome {
						line := strings.Fields(written.Run)
						if line[0] == "npx" {
							line = append([]string{tool(t, program)}, line[2:]...)
						}
						output, ok := command(t, dir, line[0], line[1:]...)
						assert.Contains(t, output, "DTPLAN_SEED=2")
						return outcomeOf(output, ok, strings.Contains(output, "3 skipped") || strings.Contains(output, "3 pending") || strings.Contains(output, "skipped 3"))
					})
				},
			}.catches(t)
		})
	}
}
