package gocmd

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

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
func (call *Invocation) readGinkgo(args []string) {
	recursive := false
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			call.Extra = append(call.Extra, args[i+1:]...)
			break
		} else if !strings.HasPrefix(args[i], "-") {
			call.Packages = append(call.Packages, args[i])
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
			call.Extra = append(call.Extra, "-ginkgo."+name+"="+value)
		} else if !own && flag.use == forBuild {
			call.set(name, value)
		}
	}
	if len(call.Packages) == 0 {
		call.Packages = []string{"."}
	}
	for i, dir := range call.Packages {
		if recursive && !strings.HasSuffix(dir, "...") {
			dir = path.Join(dir, "...")
		}
		// It takes directories, where the go command would see import paths.
		if !strings.HasPrefix(dir, "./") && !strings.HasPrefix(dir, "../") && dir != "." && !IsDirectory(dir) {
			dir = "./" + dir
		}
		call.Packages[i] = dir
	}
}

// TakeGinkgoFlags removes Ginkgo's flags from the binary's arguments, and returns those that bear on the specs, by name.
func (call *Invocation) TakeGinkgoFlags() map[string][]string {
	taken := map[string][]string{}
	var rest []string
	for i := 0; i < len(call.Extra); i++ {
		spelled, own := strings.CutPrefix(strings.TrimLeft(call.Extra[i], "-"), "ginkgo.")
		if !own {
			rest = append(rest, call.Extra[i])
			continue
		}
		name, value, hasValue := strings.Cut(spelled, "=")
		if !hasValue && ginkgoFlags[name].valued && i+1 < len(call.Extra) {
			i++
			value = call.Extra[i]
		}
		if ginkgoFlags[name].use == forTest && (ginkgoFlags[name].valued || value != "false") {
			taken[name] = append(taken[name], value)
		}
	}
	call.Extra = rest
	return taken
}

// IsDirectory tells the path of a suite on CI's machine, which is all that the ginkgo command prints, from an import path.
func IsDirectory(pkg string) bool { return path.IsAbs(pkg) || strings.Contains(pkg, ":") }
