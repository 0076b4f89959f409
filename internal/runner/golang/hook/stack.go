package hook

import (
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// callers is what is known of a goroutine's stack.
type callers struct {
	// places are the lines of the repository, innermost first.
	places []string
	// via lists the functions that were called from the innermost of them, outside this package.
	via []string
	// inTest says that the goroutine is a test's own.
	inTest bool
	// ours says that the call was made by this package or by Ginkgo, for its own ends.
	ours, byGinkgo bool
}

const deepest = 48

// specRunner starts the goroutine on which Ginkgo runs a spec or its set-up.
const specRunner = "github.com/onsi/ginkgo/v2/internal.(*Suite).runNode"

var stacks = struct {
	sync.Mutex
	known map[[deepest]uintptr]*callers
}{known: map[[deepest]uintptr]*callers{}}

func stack() *callers {
	var pcs [deepest]uintptr
	n := runtime.Callers(2, pcs[:])
	stacks.Lock()
	defer stacks.Unlock()
	found := stacks.known[pcs]
	if found == nil {
		found = describe(append([]uintptr(nil), pcs[:n]...))
		if len(stacks.known) < 1<<14 {
			stacks.known[pcs] = found
		}
	}
	return found
}

func describe(pcs []uintptr) *callers {
	found := &callers{}
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		place := placeOf(frame.File, frame.Line)
		switch {
		case place != "":
			found.places = append(found.places, place)
		case frame.Function == "testing.tRunner" || frame.Function == "runtime.main" || strings.HasPrefix(frame.Function, specRunner):
			found.inTest = true
		case len(found.places) > 0:
		case strings.HasPrefix(frame.Function, "testing/dtplan."):
			found.ours = found.ours || len(found.via) > 0
		case strings.HasPrefix(frame.Function, "github.com/onsi/ginkgo"):
			found.ours, found.byGinkgo = true, true
		default:
			found.via = append(found.via, frame.Function)
		}
	}
	return found
}

// placeOf returns "" for a file outside the repository.
func placeOf(file string, line int) string {
	if !request.Dirs[path.Dir(file)] {
		return ""
	}
	return strings.TrimPrefix(file, request.Root+"/") + ":" + strconv.Itoa(line)
}

// goroutines returns the stack of each goroutine, by its number.
func goroutines() map[string]string {
	buffer := make([]byte, 4<<20)
	all := map[string]string{}
	for _, text := range strings.Split(string(buffer[:runtime.Stack(buffer, true)]), "\n\n") {
		if words := strings.SplitN(text, " ", 3); len(words) == 3 {
			all[words[1]] = text
		}
	}
	return all
}

// startedAt returns the outermost function of the repository in a goroutine's stack, with its line: the go statement,
// if that is the repository's.
func startedAt(text string) (function, place string) {
	lines := strings.Split(text, "\n")
	for i := len(lines) - 1; i > 1; i-- {
		where, _, _ := strings.Cut(strings.TrimPrefix(lines[i], "\t"), " +0x")
		colon := strings.LastIndexByte(where, ':')
		line, err := strconv.Atoi(where[colon+1:])
		if err != nil || colon < 0 {
			continue
		}
		function = strings.TrimPrefix(lines[i-1], "created by ")
		if strings.HasPrefix(function, "testing.") {
			break
		}
		if place = placeOf(where[:colon], line); place != "" {
			function, _, _ = strings.Cut(function, " ")
			if open := strings.LastIndexByte(function, '('); open > 0 && function[open-1] != '.' {
				function = function[:open]
			}
			return path.Base(function), place
		}
	}
	return "", ""
}
