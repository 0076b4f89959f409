package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// self still names the running program after an upgrade has replaced its file.
func self() (string, error) { return "/proc/self/exe", nil }

// Shield closes the server's memory and environment to other processes of its user, such as its children.
func Shield() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// start runs a child at a lower priority than the server's, since GitHub waits for a delivery's answer and not for a plan.
func start(cmd *exec.Cmd) error {
	// Each thread has a priority of its own, and only a process group reaches them all.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails only if the child has ended, or the server's priority is lower still.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 5)
	return nil
}

// confine leaves the child unable to open any file or socket. Only root can undo it.
func confine() error {
	// A signal to the whole group is for the server, which lets plans finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// When memory runs out, the kernel should pick this process. Where /proc is read-only, the limit still holds.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// The runtime opens its poller for the first timer, and must do so while it can.
	time.AfterFunc(time.Hour, func() {}).Stop()
	none := &syscall.Rlimit{}
	return errors.Join(syscall.Setrlimit(syscall.RLIMIT_CORE, none), syscall.Setrlimit(syscall.RLIMIT_NOFILE, none))
}

// peakMemory returns the most that a process has had resident, or 0 once it has ended.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int64
	_, _ = fmt.Sscan(string(rest), &kilobytes)
	return kilobytes << 10
}
