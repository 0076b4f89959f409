package coverage

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// trait is something that a test does.
type trait uint16

const (
	// spawns marks a second thread, goroutine or task, and gathers a call such as Promise.all.
	spawns trait = 1 << iota
	gathers
	// coordinates marks a channel, a lock or the like, which hints at threads that the code under test starts.
	coordinates
	faulty
	asserts
	generated
	served
	golden
	historyChecked
)

const concurrent = spawns | gathers

// anyCall stands among the gathered calls for those that could not be told.
const anyCall = "*"

// facts is what the body of a test, or of a test's helper, shows.
type facts struct {
	// calls holds the last identifier of each call, and names every identifier and type.
	calls, names map[string]bool
	// gathered holds the calls that are awaited together.
	gathered map[string]bool
	// titles holds the names of subtests.
	titles []string
	traits trait
}

func newFacts() *facts {
	return &facts{calls: map[string]bool{}, names: map[string]bool{}, gathered: map[string]bool{}}
}

var (
	spawners = setOf(`Go RunParallel Thread Process ThreadPoolExecutor ProcessPoolExecutor TaskGroup gather create_task ensure_future start_soon run_in_executor to_thread
		spawn spawn_blocking spawn_local join_all try_join_all try_join supplyAsync runAsync invokeAll parallelStream newFixedThreadPool newCachedThreadPool
		newVirtualThreadPerTaskExecutor startVirtualThread`)
	coordinators = setOf(`WaitGroup errgroup Mutex RWMutex atomic Barrier Semaphore Event Lock threading multiprocessing subprocess futures
		CountDownLatch CyclicBarrier ExecutorService Executors CompletableFuture mpsc oneshot thread`)
	// Kafka's partitions are no faults, so that word counts only as a call.
	faultCalls = setOf(`Partition partition Isolate isolate Disconnect SetError Advance advance advanceTimersByTime advanceTimersByTimeAsync setSystemTime freeze_time travel
		mockRejectedValue mockRejectedValueOnce reject thenThrow doThrow willThrow WillReturnError`)
	faultWords = phrase.List(`fault, faults, faulty, inject*, failpoint*, fail point*, gofail, crash*, kill, killed, failing, flaky, flakey, broken, side effect, restart*, reopen*, toxic*, chaos,
		blackhole*, unavailable, fail next, fail after, fail on, fail once, should fail, errorfs, stall*`)
	// A call on one of these is not one of the code under test, though it may share its name.
	plumbing = setOf(`mu mtx mutex lock wg cond once os io time atomic http buf ticker timer thread executor json`)
	// These call their first argument.
	handsOver   = setOf(`Go submit map to_thread start_soon spawn assertRaises`)
	assertVerbs = setOf(`assert expect verify require check must should raises fail fatal fatalf ensure`)
	traitNames  = map[string]trait{
		"rapid": generated, "quick": generated, "gopter": generated, "fc": generated, "proptest": generated,
		"httptest": served, "testcontainers": served, "TestClient": served, "supertest": served, "Listen": served,
		"golden": golden, "datadriven": golden, "toMatchSnapshot": golden, "testscript": golden,
		"porcupine": historyChecked,
	}
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (x *Index) factsOf(f *syntax.Func) *facts {
	if known := x.facts[f]; known != nil {
		return known
	}
	found := newFacts()
	x.facts[f] = found
	for _, parameter := range f.Params {
		found.names[parameter.Name] = true
	}
	for n := range f.Body().All() {
		found.read(n, f)
	}
	for name := range found.names {
		found.traits |= x.traitsOfName(name)
	}
	return found
}

func (x *Index) traitsOfName(name string) trait {
	traits, known := x.nameTraits[name]
	if !known {
		traits = traitNames[name]
		if coordinators[name] {
			traits |= coordinates
		}
		if faultWords.In(phrase.Words(name)) {
			traits |= faulty
		}
		x.nameTraits[name] = traits
	}
	return traits
}

func (t *facts) read(n *syntax.Node, in *syntax.Func) {
	switch n.Kind {
	case syntax.Name, syntax.Field:
		t.names[n.Text] = true
	case syntax.New:
		name := bareType(n.Text)
		t.names[name], t.calls[name] = true, true
		if strings.HasPrefix(n.Text, "chan ") {
			t.traits |= coordinates
		}
		if spawners[name] {
			t.traits |= spawns
		} else if strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception") {
			t.traits |= faulty
		}
	case syntax.Call:
		t.readCall(n, in)
	case syntax.Pair:
		// Python hands a thread its function in this way.
		if n.Kid(0).Last() == "target" {
			t.calls[n.Kid(1).Last()] = true
		}
	case syntax.Spawn:
		t.traits |= spawns
	case syntax.Send, syntax.Receive, syntax.Select:
		t.traits |= coordinates
	}
}

func (t *facts) readCall(call *syntax.Node, in *syntax.Func) {
	name, receiver := call.Last(), call.Kid(0).Kid(0).Last()
	harness := in.File.Language == syntax.Go && (receiver == "t" || receiver == "b")
	if !plumbing[receiver] && !harness || !isEveryday(name) {
		t.calls[name] = true
	}
	if handsOver[name] {
		t.calls[call.Kid(1).Last()] = true
	}
	switch {
	case receiver == "Promise" && name != "resolve" && name != "reject":
		t.readGathered(call.Kid(1))
	case spawners[name], receiver == "tokio" && name == "join":
		t.traits |= spawns
	case faultCalls[name], receiver == "errors" && name == "New", receiver == "fmt" && name == "Errorf":
		t.traits |= faulty
	case (name == "Run" || name == "subTest") && call.Kid(1).Is(syntax.String):
		t.titles = append(t.titles, call.Kid(1).Text)
	case t.traits&asserts == 0 && isAssertion(call, in):
		t.traits |= asserts
	}
}

// readGathered notes the calls in the list that Promise.all is given.
func (t *facts) readGathered(list *syntax.Node) {
	t.traits |= gathers
	if !list.Is(syntax.New) {
		t.gathered[anyCall] = true
		return
	}
	for _, item := range list.Kids {
		// A bare function may be a helper, and a variable may hold any call.
		if item.Is(syntax.Call) && item.Kid(0).Is(syntax.Field) && item.Last() != "then" && item.Last() != "catch" {
			t.gathered[item.Last()] = true
		} else {
			t.gathered[anyCall] = true
		}
	}
}

func isAssertion(call *syntax.Node, in *syntax.Func) bool {
	name := call.Last()
	if words := phrase.Words(name); len(words) > 0 && assertVerbs[words[0]] || assertVerbs[call.Root()] {
		return true
	}
	if in.File.Language != syntax.Go {
		return name == "unwrap" || name == "panic"
	}
	// Whatever is handed the test can fail it.
	first := call.Kid(1)
	return (name == "Error" || name == "Errorf") && first != nil || first.Is(syntax.Name) && first.Text == "t" && call.Kid(0).Is(syntax.Field)
}

// bareType is "Hub" for "*pubsub.Hub[int]".
func bareType(written string) string {
	written = strings.TrimLeft(written, "*&[]")
	if end := strings.IndexAny(written, "[<("); end >= 0 {
		written = written[:end]
	}
	return written[strings.LastIndexAny(written, ".: ")+1:]
}

func (t *facts) add(other *facts) {
	maps.Copy(t.calls, other.calls)
	maps.Copy(t.names, other.names)
	maps.Copy(t.gathered, other.gathered)
	t.traits |= other.traits
}

// skips reports whether a test never runs.
func skips(f *syntax.Func) bool {
	for _, attribute := range f.Attributes {
		if name := strings.ToLower(bareType(attribute)); slices.Contains([]string{"skip", "todo", "ignore", "disabled", "xfail"}, name) || strings.HasPrefix(attribute, "ignore ") {
			return true
		}
	}
	return !f.HasBody() || slices.ContainsFunc(f.Body().Kids, func(n *syntax.Node) bool {
		return n.Is(syntax.Call) && slices.Contains([]string{"Skip", "Skipf", "SkipNow", "skip", "skipTest"}, n.Last())
	})
}

// shape sums up a body, whatever lines it is on.
type shape struct {
	hash uint64
	size int
}

func shapeOf(f *syntax.Func) shape {
	hash, size := fnv.New64a(), 0
	for n := range f.Body().All() {
		hash.Write(append([]byte{byte(n.Kind)}, n.Text...))
		size++
	}
	return shape{hash.Sum64(), size}
}
