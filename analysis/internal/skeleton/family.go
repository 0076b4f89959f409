package skeleton

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// family is one shape of test: a workload, a fault and an oracle.
type family struct {
	name string
	// body names the template, if that is not named after the family.
	body string
	// slug ends the names of the file and the test.
	slug string
	// does says what the test does.
	does string
	// check holds the flags with which dtplan check judges the history.
	check string
	// asks says what each hole needs. A key such as "build/stalls" holds the wording for one trait.
	// TYPE, FUNC and PEER stand for the code under test.
	asks map[string]string
}

const (
	concurrentCallers = "concurrent-callers"
	crashRecovery     = "crash-recovery"
	duplicateDelivery = "duplicate-delivery"
	lostReply         = "lost-reply"
	leaseExpiry       = "lease-expiry"
	staleCache        = "stale-cache"
	twoTenants        = "two-tenants"
	noisyNeighbour    = "noisy-neighbour"
	mixedFormats      = "mixed-formats"
	stopDuringWork    = "stop-during-work"
	leaderChange      = "leader-change"
)

var families = []family{
	{
		name: concurrentCallers, slug: "under concurrent callers", check: "--checker linearizable --model counter",
		does: "Eight callers run at once, with seeded pauses.",
		asks: map[string]string{
			"build":        "set up TYPE",
			"build/stalls": "set up TYPE with a receiver or callback that never answers",
			"call":         "make call n, so that it reaches LINE",
			"call/stalls":  "in stall, call FUNC so that it waits at LINE; in call, call PEER, which must not wait for it",
			"observe":      "return how many calls have taken effect",
		},
	},
	{
		name: crashRecovery, slug: "survives crash", check: "--checker no-lost-ack",
		does: "The system crashes at one write after another and restarts. All that it acknowledged must still be there.",
		asks: map[string]string{
			"build":         "make storage that calls the crash point before each write, and have restart set up TYPE on it",
			"build/files":   "open TYPE on the folder given, which is empty at first and later holds what a crash left",
			"build/hooked":  "open TYPE on dir, and have it pass each file that it syncs to synced",
			"call":          "write record n through FUNC, and fail unless it was acknowledged",
			"observe":       "say whether some, and whether all, of record n is stored",
			"observe/files": "say whether record n is there",
		},
	},
	{
		name: duplicateDelivery, slug: "applies once", check: "--checker exactly-once",
		does: "Messages arrive repeated and out of order. The outcome must be that of delivering each once, in order.",
		asks: map[string]string{
			"build":       "set up TYPE",
			"build/fails": "set up TYPE on a dependency that calls fault first, and fails if that does",
			"call":        "deliver message n so that it reaches FUNC; the same n is the same message",
			"observe":     "describe the state that the messages change",
		},
	},
	{
		name: lostReply, slug: "after lost reply", check: "--checker exactly-once",
		does: "The other side does the work, but its reply is lost. No request may take effect twice.",
		asks: map[string]string{
			"build": `set up TYPE on a fake that hands each request's idempotency key, or "", to remote`,
			"call":  "send request n through FUNC, and wait for the outcome",
		},
	},
	{
		name: leaseExpiry, slug: "fences expired holder", check: "--checker lease",
		does: "The holder pauses until its lease has run out, and another takes over. The two must never both act.",
		asks: map[string]string{
			"build":   "set up TYPE with the clock above, and leases that last ttl",
			"call":    "try to take the lease for holder, without waiting, and keep any token",
			"observe": "try the action that the lease guards as holder, and say whether it was allowed",
		},
	},
	{
		name: staleCache, slug: "reads fresh", check: "--checker linearizable --model register",
		does: "Keys that were just read are changed. The next read must see the change.",
		asks: map[string]string{
			"build":   "set up TYPE",
			"call":    "store value under key; this or the read must reach LINE",
			"observe": "read key through the cache",
		},
	},
	{
		name: twoTenants, slug: "keeps tenants apart", check: "--checker tenant-isolation",
		does: "Tenants with look-alike ids use look-alike keys. Each must see its own values, and nobody else's.",
		asks: map[string]string{
			"build":   "set up TYPE",
			"call":    "store value under key, as tenant; this or the read must reach LINE",
			"observe": "return every value that tenant gets when it asks for key",
		},
	},
	{
		name: noisyNeighbour, slug: "serves quiet tenant",
		does: "One tenant floods the system with slow jobs. Another must be served without waiting for that backlog.",
		asks: map[string]string{
			"build": "set up TYPE so that each job calls work with its tenant",
			"call":  "submit one job as tenant, through FUNC",
		},
	},
	{
		name: mixedFormats, slug: "across versions",
		does: "The previous and the current version run side by side. Each must read what the other wrote.",
		asks: map[string]string{
			"old":     "write record n, and read one back as text, as the release before the change to LINE does",
			"current": "do the same with today's code",
		},
	},
	{
		name: stopDuringWork, slug: "stops cleanly",
		does: "The system is stopped in the middle of work. The stop and every call must return, and leave nothing behind.",
		asks: map[string]string{
			"build":   "start TYPE, and say how to stop it",
			"call":    "do piece of work n, so that it reaches LINE; fail if it was refused",
			"observe": "count what is left after the stop: accepted work that is not done, and things still held",
		},
	},
	{
		name: leaderChange, slug: "survives leader change", check: "--checker no-lost-ack",
		does: "The leader of three nodes is cut off under writes. Once healed, all must hold the same acknowledged writes.",
		asks: map[string]string{
			"build":   "start nodes 0, 1 and 2, which run FUNC, on a network that asks reachable before each message",
			"call":    "write value through node, with a short time-out; fail unless it was acknowledged",
			"observe": "return the values that node has committed, in order",
		},
	},
}

// contest stands in for the family of concurrent callers where they compete for something.
var contest = family{
	name: concurrentCallers, body: "claims", slug: "under competing callers",
	does: "Eight callers are released together on one key after another. Only as many may get in as the key has room for.",
	asks: map[string]string{
		"build":         "set up TYPE",
		"build/bounded": "set up TYPE with a limit of 2 for each key",
		"offer":         "prepare key n, if anything must be there before callers can ask for it",
		"call":          "ask for key n as caller, through FUNC, and say whether it got in; give nothing back",
	},
}

// outline is what is written where no stock test has the scenario's oracle.
var outline = family{
	name: catalog.Outline, slug: "keeps its promise",
	asks: map[string]string{"build": "set up TYPE", "provoke": "run the workload, and bring the fault about", "check": "judge the outcome"},
}

func familyOf(request Request) (family, error) {
	switch {
	case request.Family == "" || request.Variant == catalog.Outline:
		return outline, nil
	case request.Family == concurrentCallers && (request.Variant == "claims" || request.Variant == "bounded"):
		return contest, nil
	}
	if i := slices.IndexFunc(families, func(f family) bool { return f.name == request.Family }); i >= 0 {
		return families[i], nil
	}
	return family{}, fmt.Errorf("there is no family of tests named %q", request.Family)
}

// askTraits orders the traits that reword a hole, the most telling first.
var askTraits = []string{"bounded", "hooked", "files", "stalls", "fails"}

var (
	syncWord  = regexp.MustCompile(`(?i)sync`)
	flushWord = regexp.MustCompile(`(?i)flush`)
)

func traitsOf(request Request, kind family, about *subject) map[string]bool {
	traits := map[string]bool{request.Variant: true}
	traits["races"], traits["hangs"] = traits["races"] && kind.name == concurrentCallers, traits["hangs"] && kind.name == concurrentCallers
	language := about.home.Language
	if traits["races"] && language != syntax.Go && about.fn != nil {
		// With no race detector, a race shows best as a lost update.
		_, tallies := tallyOf(about.fn)
		traits["races"] = !tallies
	}
	traits["contest"] = kind.body == contest.body
	traits["counts"] = !traits["contest"] && !traits["races"] && !traits["hangs"] && !traits["stalls"]
	traits["drains"] = !traits["waits"] && !traits["leaks"]
	traits["files"] = kind.name == crashRecovery && !traits["twoParts"] && (language == syntax.Go || language == syntax.Python) && about.usesFiles()
	// A copy of the folder shows what was never flushed, but not what was never synced.
	subjects := request.Risk + " " + strings.Join(request.Subjects, " ")
	traits["fsync"] = traits["files"] && syncWord.MatchString(subjects) && !flushWord.MatchString(subjects)
	traits["hooked"] = traits["fsync"] && language == syntax.Go
	return traits
}

// ask words what a hole needs.
func (d *draft) ask(hole string) string {
	text := d.family.asks[hole]
	for _, trait := range askTraits {
		if worded, ok := d.family.asks[hole+"/"+trait]; ok && d.traits[trait] {
			text = worded
			break
		}
	}
	system, function, peer := "the system", "the changed code", "something else"
	if d.fn != nil {
		function = d.fn.FullName()
		if d.fn.Owner != "" {
			system = "the " + d.fn.Owner
		}
	}
	if d.peer != nil {
		peer = d.peer.FullName()
	}
	return plain(strings.NewReplacer("TYPE", system, "FUNC", function, "PEER", peer, "LINE", d.place).Replace(text))
}
