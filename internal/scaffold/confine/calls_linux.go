//go:build amd64 || arm64

package confine

import (
	"maps"

	"golang.org/x/sys/unix"
)

// watch describes a system call that the supervisor is asked about.
type watch struct {
	verb string
	// files are what it changes. If there are none, judge has a case for it or refuses it.
	files []operand
	// flags, if not 0, is the argument that says whether a file is opened for writing.
	flags int
	// follows says that the call acts on what a link points to.
	follows bool
}

// operand gives the arguments that hold a descriptor, and a path relative to it. Either may be none.
type operand struct{ descriptor, path int }

const none = -1

var (
	byPath       = []operand{{none, 0}}
	byDescriptor = []operand{{0, none}}
	byBoth       = []operand{{0, 1}}
)

// Landlock does not cover a file's mode, owner, times and attributes, so for those the supervisor's answer is the only guard.
var watched = func() map[uint32]watch {
	calls := map[uint32]watch{
		unix.SYS_OPENAT:            {verb: "write", files: byBoth, flags: 2, follows: true},
		unix.SYS_TRUNCATE:          {verb: "write", files: byPath, follows: true},
		unix.SYS_UNLINKAT:          {verb: "delete", files: byBoth},
		unix.SYS_RENAMEAT:          {verb: "move", files: []operand{{0, 1}, {2, 3}}},
		unix.SYS_RENAMEAT2:         {verb: "move", files: []operand{{0, 1}, {2, 3}}},
		unix.SYS_LINKAT:            {verb: "link", files: []operand{{0, 1}, {2, 3}}},
		unix.SYS_SYMLINKAT:         {verb: "create", files: []operand{{1, 2}}},
		unix.SYS_MKDIRAT:           {verb: "create", files: byBoth},
		unix.SYS_MKNODAT:           {verb: "create", files: byBoth},
		unix.SYS_FCHMOD:            {verb: "change", files: byDescriptor},
		unix.SYS_FCHMODAT:          {verb: "change", files: byBoth, follows: true},
		unix.SYS_FCHOWN:            {verb: "change", files: byDescriptor},
		unix.SYS_FCHOWNAT:          {verb: "change", files: byBoth, follows: true},
		unix.SYS_UTIMENSAT:         {verb: "change", files: byBoth, follows: true},
		unix.SYS_SETXATTR:          {verb: "change", files: byPath, follows: true},
		unix.SYS_LSETXATTR:         {verb: "change", files: byPath},
		unix.SYS_FSETXATTR:         {verb: "change", files: byDescriptor},
		unix.SYS_REMOVEXATTR:       {verb: "change", files: byPath, follows: true},
		unix.SYS_LREMOVEXATTR:      {verb: "change", files: byPath},
		unix.SYS_FREMOVEXATTR:      {verb: "change", files: byDescriptor},
		unix.SYS_SOCKET:            {verb: "use the network"},
		unix.SYS_CONNECT:           {verb: "connect to"},
		unix.SYS_KILL:              {verb: "signal another process"},
		unix.SYS_PIDFD_SEND_SIGNAL: {verb: "signal another process"},
	}
	for _, call := range []uint32{unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK, unix.SYS_ADD_KEY, unix.SYS_KEYCTL} {
		calls[call] = watch{verb: "use a queue, memory or keyring that processes share"}
	}
	maps.Copy(calls, olderCalls)
	return calls
}()

// These calls, and all that are newer than this table, answer as a kernel without them would. Libraries then use the watched ones.
var unwatchable = []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_OPENAT2}

const firstUnknownCall = unix.SYS_FCHMODAT2
