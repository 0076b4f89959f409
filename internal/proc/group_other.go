//go:build !unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

// interrupt cannot: Ctrl-C reaches every process of the console, or none.
func interrupt(*os.Process) bool { return false }

func hasSurvivors(*os.Process) bool { return false }

func terminate(p *os.Process) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() != nil {
		_ = p.Kill()
	}
}

// kill has nothing to go by: once a process has ended, its id may be another's.
func kill(*os.Process) {}

func status(state *os.ProcessState) int { return state.ExitCode() }

// WriteScript writes an executable file.
func WriteScript(path, text string) error {
	return os.WriteFile(path, []byte(text), 0o700)
}
