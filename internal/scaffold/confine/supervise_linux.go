//go:build amd64 || arm64

package confine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// request and response are the kernel's seccomp_notif and seccomp_notif_resp.
type request struct {
	id        uint64
	thread, _ uint32
	call, _   uint32
	_         uint64
	args      [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// supervise runs a command confined, and returns its status.
func supervise(folder, logPath string, args []string) (int, error) {
	program, err := exec.LookPath(args[0])
	if err != nil {
		return 0, err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err = errors.Join(err, os.Setenv("TMPDIR", tempDir(folder))); err != nil {
		return 0, err
	}
	// The command is in the same process group, so it gets these too, and ends first.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	var listener, child int
	started := make(chan error)
	go func() {
		// Restrictions belong to a thread. This one is never unlocked, so it ends with the goroutine.
		runtime.LockOSThread()
		var err error
		if listener, err = restrict(folder); err == nil {
			child, err = syscall.ForkExec(program, args, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
		}
		started <- err
	}()
	if err := <-started; err != nil {
		return 0, err
	}
	go answer(listener, folder, json.NewEncoder(log))
	var status syscall.WaitStatus
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(child, &status, 0, nil)
	}
	if status.Signaled() {
		return 128 + int(status.Signal()), err
	}
	return status.ExitStatus(), err
}

func answer(listener int, folder string, log *json.Encoder) {
	// With no listener, every watched call fails.
	defer unix.Close(listener)
	for {
		var r request
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&r)))
		if errno == unix.EINTR || errno == unix.ENOENT {
			continue
		} else if errno != 0 {
			return
		}
		reply := response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if allowed, attempt := r.judge(folder); !allowed {
			reply = response{id: r.id, errno: -int32(unix.EACCES)}
			// A call that a signal has interrupted is made again, and what was read of it may be stale.
			_, _, stale := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_ID_VALID, uintptr(unsafe.Pointer(&r.id)))
			if attempt != "" && stale != unix.ENOENT && log.Encode(Attempt{attempt}) != nil {
				return
			}
		}
		// This fails only if the caller is gone.
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
	}
}

var (
	// ownFile matches what a process writes to without changing anything but itself. Landlock has the last word on these.
	ownFile = regexp.MustCompile(`^/(dev/(null|stdout|stderr|tty|fd/\d+)|proc/(thread-)?self/(fd|task)/.*)$`)
	// The C library asks these services who a user is, and does without them.
	nameService = regexp.MustCompile(`/(nscd|sss|systemd/userdb)/`)
	pidOfFile   = regexp.MustCompile(`(?m)^Pid:\s*(\d+)`)
)

// judge decides on a call. For one that is refused it says what was tried, unless programs try that as a matter of course.
func (r *request) judge(folder string) (allowed bool, attempt string) {
	w, first := watched[r.call], int(int32(r.args[0]))
	switch r.call {
	case unix.SYS_SOCKET:
		if first == unix.AF_NETLINK {
			return false, ""
		}
		// A local stream reaches nobody until it is connected.
		return first == unix.AF_UNIX && r.args[1]&0xf == unix.SOCK_STREAM, w.verb
	case unix.SYS_CONNECT:
		const afterFamily = 2
		if address := r.text(r.args[1] + afterFamily); !nameService.MatchString(address) {
			attempt = w.verb + " the socket " + address
		}
		return false, attempt
	case unix.SYS_PIDFD_SEND_SIGNAL:
		info, _ := os.ReadFile(r.proc(fmt.Sprint("fdinfo/", first)))
		if match := pidOfFile.FindSubmatch(info); match != nil {
			_, _ = fmt.Sscan(string(match[1]), &first)
			return r.args[1] == 0 || r.started(first), w.verb
		}
		// The process has ended.
		return true, ""
	case unix.SYS_KILL:
		return r.args[1] == 0 || first > 0 && r.started(first), w.verb
	}
	for _, file := range w.files {
		path := r.path(file)
		if w.flags != 0 && ownFile.MatchString(path) {
			continue
		}
		path = resolve(path, w.follows)
		if !strings.HasPrefix(path, folder+"/") || path == tempDir(folder) && w.verb != "create" && w.flags == 0 {
			return false, w.verb + " " + path
		}
	}
	return len(w.files) > 0, w.verb
}

func (r *request) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", r.thread, name) }

// started reports whether a process descends from the supervisor.
func (r *request) started(pid int) bool {
	for pid > 1 {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		var state string
		if err != nil {
			return false
		}
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &pid); err != nil {
			return false
		}
		if pid == os.Getpid() {
			return true
		}
	}
	return false
}

// text reads a string from the caller's memory.
func (r *request) text(address uint64) string {
	memory, err := os.Open(r.proc("mem"))
	if err != nil {
		return ""
	}
	defer memory.Close()
	buffer := make([]byte, unix.PathMax)
	// The read stops short at the end of a mapping.
	n, _ := memory.ReadAt(buffer, int64(address))
	text, _, _ := bytes.Cut(buffer[:n], []byte{0})
	return string(text)
}

func (r *request) path(file operand) string {
	name, base := "", "cwd"
	if file.path != none {
		if name = r.text(r.args[file.path]); filepath.IsAbs(name) {
			return name
		}
	}
	if file.descriptor != none && int32(r.args[file.descriptor]) != unix.AT_FDCWD {
		base = fmt.Sprint("fd/", int32(r.args[file.descriptor]))
	}
	dir, _ := os.Readlink(r.proc(base))
	return dir + "/" + name
}

// resolve follows the links in as much of a path as exists.
func resolve(path string, last bool) string {
	if resolved, err := filepath.EvalSymlinks(path); last && err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" {
		return path
	}
	return filepath.Join(resolve(dir, true), name)
}
