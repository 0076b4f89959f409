package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

// Call is one recorded start of a program.
type Call struct {
	// Args starts with the program's name, without a directory.
	Args   []string
	Dir    string
	Env    []string
	Failed bool
}

// The stand-in takes itself off PATH, so that what the tests start in turn is neither recorded nor slowed.
const standIn = `#!/bin/sh
dtplan_rest=$PATH: dtplan_path=
while [ -n "$dtplan_rest" ]; do
	[ "${dtplan_rest%%%%:*}" = %[1]s ] || dtplan_path=$dtplan_path${dtplan_path:+:}${dtplan_rest%%%%:*}
	dtplan_rest=${dtplan_rest#*:}
done
PATH=$dtplan_path
dtplan_call=%[2]s/$$
printf '%%s\0' "$(pwd -P)" %[3]s "$@" >"$dtplan_call.args"
env -0 >"$dtplan_call.env" 2>/dev/null
%[3]s "$@"
dtplan_status=$?
[ $dtplan_status = 0 ] && : >"$dtplan_call.ok"
exit $dtplan_status
`

// Record returns env with a PATH under which calls of the programs are noted in dir, and a function that reads them.
// Windows has no shell for the stand-ins, so nothing is recorded there.
func Record(dir string, env, programs []string) (recording []string, calls func() []Call, err error) {
	bin, notes := filepath.Join(dir, "bin"), filepath.Join(dir, "calls")
	calls = func() []Call { return readCalls(notes) }
	if runtime.GOOS == "windows" {
		return env, calls, nil
	}
	for _, sub := range []string{bin, notes} {
		if err := os.MkdirAll(sub, 0o700); err != nil {
			return nil, nil, err
		}
	}
	for _, program := range programs {
		// A script that looks for a program must not find a stand-in for one that is missing.
		if _, err := proc.LookPath(program, "", env); err != nil {
			continue
		}
		script := fmt.Sprintf(standIn, proc.Quote(bin), proc.Quote(notes), proc.Quote(program))
		if err := proc.WriteScript(filepath.Join(bin, program), script); err != nil {
			return nil, nil, err
		}
	}
	return append(slices.Clip(env), "PATH="+bin+":"+proc.Getenv(env, "PATH")), calls, nil
}

func readCalls(dir string) []Call {
	entries, _ := os.ReadDir(dir)
	// Process ids grow, so this is the order of starting.
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int {
		return cmp.Compare(strings.IndexByte(a.Name(), '.'), strings.IndexByte(b.Name(), '.'))
	})
	var failed, passed []Call
	for _, entry := range entries {
		name, ok := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".args")
		if !ok {
			continue
		}
		fields := readFields(name + ".args")
		if len(fields) < 2 {
			continue
		}
		call := Call{Dir: fields[0], Args: fields[1:], Env: readFields(name + ".env")}
		if _, err := os.Stat(name + ".ok"); err == nil {
			passed = append(passed, call)
		} else {
			call.Failed = true
			failed = append(failed, call)
		}
	}
	return append(failed, passed...)
}

func readFields(path string) []string {
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}
