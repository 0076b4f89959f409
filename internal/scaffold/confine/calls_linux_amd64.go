package confine

import "golang.org/x/sys/unix"

const nativeArchitecture = unix.AUDIT_ARCH_X86_64

var olderCalls = map[uint32]watch{
	unix.SYS_OPEN:      {verb: "write", files: byPath, flags: 1, follows: true},
	unix.SYS_CREAT:     {verb: "write", files: byPath, follows: true},
	unix.SYS_UNLINK:    {verb: "delete", files: byPath},
	unix.SYS_RMDIR:     {verb: "delete", files: byPath},
	unix.SYS_RENAME:    {verb: "move", files: []operand{{none, 0}, {none, 1}}},
	unix.SYS_LINK:      {verb: "link", files: []operand{{none, 0}, {none, 1}}},
	unix.SYS_SYMLINK:   {verb: "create", files: []operand{{none, 1}}},
	unix.SYS_MKDIR:     {verb: "create", files: byPath},
	unix.SYS_MKNOD:     {verb: "create", files: byPath},
	unix.SYS_CHMOD:     {verb: "change", files: byPath, follows: true},
	unix.SYS_CHOWN:     {verb: "change", files: byPath, follows: true},
	unix.SYS_LCHOWN:    {verb: "change", files: byPath},
	unix.SYS_UTIME:     {verb: "change", files: byPath, follows: true},
	unix.SYS_UTIMES:    {verb: "change", files: byPath, follows: true},
	unix.SYS_FUTIMESAT: {verb: "change", files: byBoth, follows: true},
}
