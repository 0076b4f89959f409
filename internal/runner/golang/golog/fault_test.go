package golog

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATimeOutIsADeadlockOnlyIfALockIsAwaitedAndNothingCanMove(t *testing.T) {
	for states, deadlock := range map[[2]string]bool{
		{"sync.Mutex.Lock", "chan send"}:                       true,
		{"sync.RWMutex.RLock, 2 minutes", "sync.RWMutex.Lock"}: true,
		{"sync.Mutex.Lock", "sleep"}:                           false,
		{"sync.Mutex.Lock", "runnable"}:                        false,
		{"sync.Mutex.Lock", "syscall"}:                         false,
		{"chan receive", "sync.WaitGroup.Wait"}:                false,
	} {
		dump := "=== RUN   TestA\npanic: test timed out after 2s\n\ngoroutine 9 [running]:\ntesting.(*M).startAlarm.func1()\n\t/go/src/testing/testing.go:1 +0x1\n"
		for i, state := range states {
			dump += fmt.Sprintf("\ngoroutine %d [%s]:\nshop.Work()\n\t/shop/shop.go:%[1]d +0x1\ncreated by shop.Start in goroutine 7\n\t/shop/shop.go:9 +0x1\n", i+1, state)
		}
		if faults := ReadFaults(dump); !deadlock {
			assert.Empty(t, faults, states)
		} else if assert.Len(t, faults, 1, states) {
			assert.Equal(t, "[{/shop/shop.go 1}]", fmt.Sprint(faults[0].Stacks[0]))
		}
	}
}

func TestOnlyAPanicThatEndsTheProcessIsAFault(t *testing.T) {
	const stack = "\n\ngoroutine 7 [running]:\nshop.Work()\n\t/shop/shop.go:3 +0x1\n"
	assert.Len(t, ReadFaults("=== RUN   TestA\npanic: no"+stack), 1)
	assert.Empty(t, ReadFaults("=== RUN   TestA\npanic: no"+stack+"--- FAIL: TestA (0.00s)\n"))
	assert.Empty(t, ReadFaults("=== RUN   TestA\nfatal error: checkptr: misaligned pointer conversion"+stack))
}
