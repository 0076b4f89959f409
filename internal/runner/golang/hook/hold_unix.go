//go:build unix

package hook

import (
	"syscall"
	"time"
)

// doze blocks the thread for a while, which may be cut short, without the runtime's timers.
func doze(length time.Duration) {
	if length > 0 {
		limit := syscall.NsecToTimeval(int64(length))
		syscall.Select(0, nil, nil, nil, &limit) //nolint:errcheck // Its results differ from system to system.
	}
}
