package golang

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

const ginkgoPath = "github.com/onsi/ginkgo/v2"

// Ginkgo is the specs of a Ginkgo 2 suite, under "go test" or the ginkgo command. A failure outside any spec is left to
// Runner, which traces the Go test that runs the suite.
var Ginkgo = runner.Runner{
	Name: "Ginkgo",
	Abilities: slices.DeleteFunc(slices.Clone(Runner.Abilities), func(a runner.Ability) bool {
		return a == runner.CanRepeat || a == runner.CanParallel || a == runner.CanJitter
	}),
	SeededOrders: true,
	Programs:     Runner.Programs,
	ReadLog:      readSpecs,
	ReadJUnit:    readSpecReport,
	Rerun:        rerunSpec,
	Find:         findSpec,
	Open:         func(ctx context.Context, target runner.Target) (runner.Suite, error) { return openSpecs(ctx, target) },
	Env:          func(s runner.Suite) []string { return s.(*specSuite).call.env },
}

func rerunSpec(s runner.Symptom) string {
	args, prefix, last := []string{"go", "test", s.Package, "-count=1"}, "-ginkgo.", []string(nil)
	if isDirectory(s.Package) {
		args, prefix, last = []string{"ginkgo"}, "--", []string{"./..."}
	}
	if s.Seed == "" {
		return proc.Join(slices.Concat(args, []string{prefix + "focus=" + regexp.QuoteMeta(s.Test)}, last))
	}
	return proc.Join(slices.Concat(args, seedFlags(prefix, s.Seed), last))
}

// everySpec ends a seed under which all specs were shuffled, not only the top-level containers.
const everySpec = " --randomize-all"

func seedFlags(prefix, seed string) []string {
	if number, all := strings.CutSuffix(seed, everySpec); all {
		return []string{prefix + "seed=" + number, prefix + "randomize-all"}
	}
	return []string{prefix + "seed=" + seed}
}

// isDirectory tells the path of a suite on CI's machine, which is all that the ginkgo command prints, from an import path.
func isDirectory(pkg string) bool { return path.IsAbs(pkg) || strings.Contains(pkg, ":") }

// findSpec takes the texts of a spec's containers and its own, joined by spaces.
func findSpec(ctx context.Context, target runner.Target, test string) ([]runner.Symptom, error) {
	if _, err := proc.LookPath("go", target.Dir, target.Env); err != nil {
		return nil, nil
	}
	calls := invocations(ctx, target)
	if len(calls) == 0 && len(target.Command) == 0 {
		calls = defaultInvocations(target)
	}
	var fault error
	for _, call := range calls {
		packages, _ := call.list(ctx, call.packages...)
		packages = slices.DeleteFunc(packages, func(p listed) bool { return !slices.Contains(slices.Concat(p.TestImports, p.XTestImports), ginkgoPath) })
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

func quotesPartOf(p listed, test string) bool {
	return p.hasTestFile(func(text []byte) bool {
		return slices.ContainsFunc(nodeText.FindAllSubmatch(text, -1), func(match [][]byte) bool {
			return strings.HasPrefix(test, string(match[1])) || strings.HasSuffix(test, string(match[1]))
		})
	})
}

// ginkgoFlags says what becomes of each flag of the ginkgo command that "go test" lacks or means otherwise. Those for
// the tests are the ones that pick specs, or order or repeat them.
var ginkgoFlags = func() map[string]goFlag {
	flags := map[string]goFlag{}
	addFlags(flags, forTest, false, "randomize-all")
	addFlags(flags, forTest, true, "focus skip focus-file skip-file label-filter sem-ver-filter flake-attempts")
	addFlags(flags, dropped, false, "r p")
	addFlags(flags, dropped, true, "seed timeout grace-period poll-progress-after poll-progress-interval source-root sleep-on-failure "+
		"output-interceptor-mode json-report gojson-report junit-report teamcity-report skip-package compilers procs nodes after-run-hook "+
		"output-dir repeat depth watch-regexp execution-trace slow-spec-threshold")
	addFlags(flags, dropped, false, "trace")
	return flags
}()

// ginkgoArgs returns what follows the ginkgo command, whether that is installed, perhaps under a name with its version,
// or run by the go command.
func ginkgoArgs(args []string) ([]string, bool) {
	i := slices.IndexFunc(args, func(arg string) bool { return ginkgoCommand.MatchString(arg) })
	if i != 0 && (i < 2 || path.Base(args[0]) != "go" || args[1] != "run" && args[1] != "tool") {
		return nil, false
	}
	args = args[i+1:]
	if len(args) > 0 && args[0] == "run" {
		return args[1:], true
	}
	return args, len(args) == 0 || !slices.Contains([]string{"build", "bootstrap", "generate", "labels", "outline", "unfocus", "version", "help"}, args[0])
}

var ginkgoCommand = regexp.MustCompile(`(?:^|[/\\])ginkgo(?:[-@]v?[\w.]+|\.exe)?$`)

// readGinkgo takes a call of the ginkgo command for the call of "go test" that runs the same specs.
func (call *invocation) readGinkgo(args []string) {
	recursive := false
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			call.extra = append(call.extra, args[i+1:]...)
			break
		} else if !strings.HasPrefix(args[i], "-") {
			call.packages = append(call.packages, args[i])
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag, own := ginkgoFlags[name]
		if !own {
			flag = goFlags[name]
		}
		if !hasValue && flag.valued && i+1 < len(args) {
			i++
			value = args[i]
		} else if !hasValue {
			value = "true"
		}
		if recursive = recursive || name == "r"; own && flag.use == forTest {
			call.extra = append(call.extra, "-ginkgo."+name+"="+value)
		} else if !own && flag.use == forBuild {
			call.set(name, value)
		}
	}
	if len(call.packages) == 0 {
		call.packages = []string{"."}
	}
	for i, dir := range call.packages {
		if recursive && !strings.HasSuffix(dir, "...") {
			dir = path.Join(dir, "...")
		}
		// It takes directories, where the go command would see import paths.
		if !strings.HasPrefix(dir, "./") && !strings.HasPrefix(dir, "../") && dir != "." && !isDirectory(dir) {
			dir = "./" + dir
		}
		call.packages[i] = dir
	}
}

// takeGinkgoFlags removes Ginkgo's flags from the binary's arguments, and returns those that bear on the specs, by name.
func (call *invocation) takeGinkgoFlags() map[string][]string {
	taken := map[string][]string{}
	var rest []string
	for i := 0; i < len(call.extra); i++ {
		spelled, own := strings.CutPrefix(strings.TrimLeft(call.extra[i], "-"), "ginkgo.")
		if !own {
			rest = append(rest, call.extra[i])
			continue
		}
		name, value, hasValue := strings.Cut(spelled, "=")
		if !hasValue && ginkgoFlags[name].valued && i+1 < len(call.extra) {
			i++
			value = call.extra[i]
		}
		if ginkgoFlags[name].use == forTest && (ginkgoFlags[name].valued || value != "false") {
			taken[name] = append(taken[name], value)
		}
	}
	call.extra = rest
	return taken
}
