package golang

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// Ginkgo is the specs of a Ginkgo 2 suite, under "go test" or the ginkgo command. A failure outside any spec is left to
// Runner, which traces the Go test that runs the suite.
var Ginkgo = runner.Runner{
	Name: "Ginkgo",
	Abilities: slices.DeleteFunc(slices.Clone(Runner.Abilities), func(a runner.Ability) bool {
		return a == runner.CanRepeat || a == runner.CanParallel || a == runner.CanJitter
	}),
	SeededOrders: true,
	Programs:     Runner.Programs,
	ReadLog:      golog.ReadSpecs,
	ReadJUnit:    golog.ReadSpecReport,
	Rerun:        rerunSpec,
	Find:         findSpec,
	Open:         func(ctx context.Context, target runner.Target) (runner.Suite, error) { return openSpecs(ctx, target) },
	Env:          func(s runner.Suite) []string { return s.(*specSuite).call.Env },
}

func rerunSpec(s runner.Symptom) string {
	args, prefix, last := []string{"go", "test", s.Package, "-count=1"}, "-ginkgo.", []string(nil)
	if gocmd.IsDirectory(s.Package) {
		args, prefix, last = []string{"ginkgo"}, "--", []string{"./..."}
	}
	if s.Seed == "" {
		return proc.Join(slices.Concat(args, []string{prefix + "focus=" + regexp.QuoteMeta(s.Test)}, last))
	}
	return proc.Join(slices.Concat(args, seedFlags(prefix, s.Seed), last))
}

func seedFlags(prefix, seed string) []string {
	if number, all := strings.CutSuffix(seed, golog.EverySpec); all {
		return []string{prefix + "seed=" + number, prefix + "randomize-all"}
	}
	return []string{prefix + "seed=" + seed}
}

// findSpec takes the texts of a spec's containers and its own, joined by spaces.
func findSpec(ctx context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	if _, err := proc.LookPath("go", target.Dir, target.Env); err != nil {
		return nil, nil
	}
	calls := gocmd.Invocations(ctx, target)
	if len(calls) == 0 && len(target.Command) == 0 {
		calls = defaultInvocations(target)
	}
	var fault error
	for _, call := range calls {
		packages, _ := call.List(ctx, call.Packages...)
		packages = slices.DeleteFunc(packages, func(p gocmd.Listed) bool {
			return !slices.Contains(slices.Concat(p.TestImports, p.XTestImports), code.GinkgoPath)
		})
		for _, p := range packages {
			// Each suite has to be built to be asked, so of several only those are whose source has part of the name.
			if len(packages) > 1 && !quotesPartOf(p, test) {
				continue
			}
			target.Package = p.ImportPath
			s, err := openSpecs(ctx, target)
			if fault = cmp.Or(fault, err); err != nil {
				continue
			}
			found := s.named(test)
			_ = s.Close()
			if found != nil {
				return []runner.Symptom{{Package: p.ImportPath, Test: test}}, nil
			}
		}
	}
	return nil, fault
}

var nodeText = regexp.MustCompile("\\b(?:Describe|DescribeTable|Context|It|Specify|Entry)\\(\\s*[\"`]([^\"`]+)")

func quotesPartOf(p gocmd.Listed, test string) bool {
	return p.HasTestFile(func(text []byte) bool {
		return slices.ContainsFunc(nodeText.FindAllSubmatch(text, -1), func(match [][]byte) bool {
			return strings.HasPrefix(test, string(match[1])) || strings.HasSuffix(test, string(match[1]))
		})
	})
}
