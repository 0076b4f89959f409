// Package gocmd reads calls of go test, gotestsum and ginkgo, and makes calls of the go command.
package gocmd

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/wrapper"
)

// Invocation is one call of "go test", taken apart.
type Invocation struct {
	Program, Dir string
	Env          []string
	Packages     []string
	// Build holds flags for the compiler, as -name=value, and test those of the testing package, by name.
	Build []string
	Test  map[string]string
	// Extra holds the test binary's own arguments.
	Extra            []string
	Race, buildsOnly bool
	// Exec is the program under which the binary runs, and overlay the user's own.
	Exec, Overlay string
}

type flagUse int

const (
	dropped flagUse = iota
	forBuild
	forTest
)

// goFlags says what becomes of each flag of "go test", and whether it takes a value. Coverage is dropped because the
// compiler then ignores overlays, and -trimpath because stacks must name real files.
var goFlags = func() map[string]goFlag {
	flags := map[string]goFlag{}
	addFlags(flags, dropped, false, "a n x v work json c i cover failfast fullpath benchmem trimpath buildvcs modcacherw artifacts")
	addFlags(flags, dropped, true, "p o vet count shuffle list bench benchtime fuzz fuzztime fuzzminimizetime covermode coverpkg coverprofile outputdir trace "+
		"cpuprofile memprofile memprofilerate blockprofile blockprofilerate mutexprofile mutexprofilefraction")
	addFlags(flags, forBuild, false, "race msan asan linkshared")
	addFlags(flags, forBuild, true, "C tags mod modfile gcflags ldflags asmflags gccgoflags compiler buildmode installsuffix pgo pkgdir toolexec exec overlay")
	addFlags(flags, forTest, false, "short")
	addFlags(flags, forTest, true, "run skip timeout parallel cpu")
	return flags
}()

type goFlag struct {
	use    flagUse
	valued bool
}

func addFlags(flags map[string]goFlag, use flagUse, valued bool, names string) {
	for name := range strings.FieldsSeq(names) {
		flags[name] = goFlag{use, valued}
	}
}

// Invocations returns the calls of "go test" that CI made: as recorded, or else as its command spells them.
func Invocations(ctx context.Context, target runner.Target) []Invocation {
	var found []Invocation
	for _, call := range target.Calls {
		found = append(found, ReadCall(call.Args, call.Dir, call.Env)...)
	}
	// A ginkgo command that is not on PATH is seen only by the builds that it asks for.
	if slices.ContainsFunc(found, func(call Invocation) bool { return !call.buildsOnly }) || len(target.Command) == 0 {
		return found
	}
	var read []Invocation
	for _, call := range wrapper.Read(ctx, target) {
		read = append(read, ReadCall(call.Args, call.Dir, call.Env)...)
	}
	for i := 0; i < len(read) && len(found) > 0; i++ {
		read[i].Env = found[0].Env
	}
	return append(read, found...)
}

// ReadCall returns nothing for a call that runs no tests.
func ReadCall(args []string, dir string, env []string) []Invocation {
	call := Invocation{Program: "go", Dir: dir, Env: env, Test: map[string]string{}}
	name := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	if own, ok := ginkgoArgs(args); ok {
		call.readGinkgo(own)
		args = nil
	} else if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(filepath.Base(arg), "gotestsum") }); i >= 0 && i <= 2 {
		args = gotestsumArgs(args[i+1:])
	} else if name == "go" || strings.HasPrefix(name, "go1.") {
		call.Program, args = args[0], args[1:]
		if len(args) > 2 && args[0] == "-C" {
			call.set("C", args[1])
			args = args[2:]
		}
		if len(args) == 0 || args[0] != "test" {
			return nil
		}
		args = args[1:]
	} else {
		return nil
	}
	// The go command applies GOFLAGS itself, but the test binary never sees them.
	for flag := range strings.FieldsSeq(proc.Getenv(env, "GOFLAGS")) {
		if name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); goFlags[name].use == forTest || name == "race" {
			call.readArgs([]string{flag})
		}
	}
	call.readArgs(args)
	return []Invocation{call}
}

func gotestsumArgs(args []string) []string {
	own, rest := args, []string(nil)
	if i := slices.Index(args, "--"); i >= 0 {
		own, rest = args[:i], args[i+1:]
	}
	for i, arg := range own {
		if packages, ok := strings.CutPrefix(arg, "--packages="); ok {
			return append(strings.Fields(packages), rest...)
		} else if arg == "--packages" && i+1 < len(own) {
			return append(strings.Fields(own[i+1]), rest...)
		}
	}
	if len(rest) == 0 {
		return []string{"./..."}
	}
	return rest
}

func (call *Invocation) readArgs(args []string) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(args[i], "-"), "test."), "=")
		flag, known := goFlags[name]
		switch {
		case !strings.HasPrefix(args[i], "-") && len(call.Extra) == 0:
			call.Packages = append(call.Packages, args[i])
		case args[i] == "-args" || args[i] == "--args":
			call.Extra = append(call.Extra, args[i+1:]...)
			return
		case !known || !strings.HasPrefix(args[i], "-"):
			call.Extra = append(call.Extra, args[i])
		default:
			if !hasValue && flag.valued && i+1 < len(args) {
				i++
				value = args[i]
			} else if !hasValue {
				value = "true"
			}
			call.set(name, value)
		}
	}
}

func (call *Invocation) set(name, value string) {
	switch use := goFlags[name].use; {
	case name == "C":
		call.Dir = Within(call.Dir, value)
	case name == "c":
		call.buildsOnly = true
	case name == "race":
		call.Race = value != "false"
	case name == "exec":
		call.Exec = value
	case name == "overlay":
		call.Overlay = value
	case use == forBuild:
		call.Build = append(call.Build, "-"+name+"="+value)
	case use == forTest:
		call.Test[name] = value
	}
}

func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// SplitPattern cuts a pattern where the testing package does: outside brackets and parentheses.
func SplitPattern(pattern string, at byte) []string {
	var parts []string
	start, parentheses, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case c == at && parentheses == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
