//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func interrupt(p *os.Process) bool { return signalGroup(p.Pid, syscall.SIGINT) == nil }

func hasSurvivors(p *os.Process) bool { return signalGroup(p.Pid, 0) == nil }

func terminate(p *os.Process) { _ = signalGroup(p.Pid, syscall.SIGTERM) }

func kill(p *os.Process) {
	// This fails only when the group is already empty.
	_ = signalGroup(p.Pid, syscall.SIGKILL)
}

// signalGroup refuses the ids that kill(2) takes to mean this process's own group, or every process.
func signalGroup(id int, signal syscall.Signal) error {
	if id <= 1 {
		return syscall.EINVAL
	}
	return syscall.Kill(-id, signal)
}

func status(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}

// WriteScript writes an executable file.
func WriteScript(path, text string) error {
	// A process forked while the file is open for writing would make it "busy" to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}
