package hook

import (
	"runtime"
	"strings"
	"sync"
)

// taskPrefix starts the name of a goroutine as a piece of state.
const taskPrefix = "a goroutine of "

// halted holds the numbers of the goroutines that are to end at their next statement.
var halted sync.Map

// halts reports whether the request resets a goroutine.
func halts() bool {
	for _, name := range request.Reset {
		if strings.HasPrefix(name, taskPrefix) {
			return true
		}
	}
	return false
}

// halt marks the goroutines of a name that have started since.
func (m *moment) halt(name string) {
	for number, text := range goroutines() {
		if function, place := startedAt(text); place != "" && m.goroutines[number] == "" && taskPrefix+function == name {
			halted.Store(number, true)
		}
	}
}

// exitIfHalted ends the calling goroutine, whose deferred calls still run.
func exitIfHalted() {
	var header [32]byte
	if words := strings.Fields(string(header[:runtime.Stack(header[:], false)])); len(words) > 1 {
		if _, marked := halted.LoadAndDelete(words[1]); marked {
			runtime.Goexit()
		}
	}
}
