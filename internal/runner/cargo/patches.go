package cargo

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// The search for more tests that share the state is bounded by these.
const (
	mostSurveyed = 100
	surveyLimit  = 5 * time.Second
)

var (
	changesProcess = regexp.MustCompile(`\b(?:set_var|remove_var|set_current_dir)\b`)
	functionStart  = regexp.MustCompile(`^\s*fn \w+\(\).*\{$`)
	testAttribute  = regexp.MustCompile(`^\s*#\[test\]`)
)

func (s *suite) Patches(ctx context.Context, d runner.Diagnosis) ([]runner.Patch, string) {
	switch d.Cause {
	case report.CauseIteration:
		return nil, "the `HashMap` or `HashSet` that is walked cannot be told; sort what is compared, or use a `BTreeMap`"
	case report.CauseBrittle:
		return nil, "set that state in the test itself, under a lock that every test which changes it takes"
	case report.CausePolluter, report.CauseParallel:
	default:
		return nil, ""
	}
	victim, ok := s.function(d.Test)
	for _, test := range d.Culprits {
		culprit, found := s.function(test)
		ok = ok && found && culprit.Path == victim.Path
	}
	if !ok {
		return nil, "the tests are not plain functions of one file; have them take one lock, and restore what they change"
	}
	var done []string
	if d.Cause == report.CausePolluter {
		if !s.restore(victim, d) {
			return nil, "the state is no variable that the test itself adds to the environment; pass it in, or reset it in a guard's `Drop`"
		}
		done = append(done, "remove the variable at the end of the test that sets it")
	}
	if !s.call.serial {
		if !s.lock(victim, d, s.sharers(ctx, d)) {
			return nil, "the tests are in different modules; have them take one lock"
		}
		done = append(done, "have the tests that share state take one lock")
	}
	return []runner.Patch{{Summary: strings.Join(done, ", and "), Files: map[string][]byte{victim.Path: victim.Bytes()}}}, ""
}

// restore removes, at the polluter's end, the variables that it adds.
func (s *suite) restore(file function, d runner.Diagnosis) bool {
	culprit, _ := s.function(d.Culprits[0])
	for _, change := range d.State {
		line := change.Place.Line - 1
		if change.Kind != runner.StateEnv || line <= culprit.open || line >= culprit.closing || proc.Getenv(s.chosen.env, change.Name[1:]) != "" {
			return false
		}
		head, _, _ := strings.Cut(strings.TrimSpace(file.Lines[line]), "set_var")
		removal := fmt.Sprintf("%sremove_var(%q);", head, change.Name[1:])
		if strings.HasPrefix(head, "unsafe {") {
			removal = strings.TrimSuffix(removal, ";") + " };"
		} else if strings.HasSuffix(file.Lines[line-1], "unsafe {") {
			removal = "unsafe { " + strings.TrimSuffix(removal, ";") + " };"
		}
		file.Insert(culprit.closing, file.Indent(culprit.open), "\t"+removal)
	}
	return len(d.State) > 0
}

// sharers returns the other tests of the victim's module that write what a culprit does. A lock that they did not take
// would leave the flake.
func (s *suite) sharers(ctx context.Context, d runner.Diagnosis) []string {
	writes := func(test string) (names []string) {
		o, _ := s.Run(ctx, runner.Conditions{Tests: []string{test, d.Test}, Watch: true, Follow: true, Limit: surveyLimit})
		for _, write := range o.Writes {
			names = append(names, write.State)
		}
		for _, change := range o.Changes {
			if crate, _, _ := strings.Cut(change.Name, "::"); s.owns(crate) {
				names = append(names, change.Name)
			}
		}
		return names
	}
	var guilty, sharers []string
	for _, change := range d.State {
		guilty = append(guilty, change.Name)
	}
	if len(guilty) == 0 {
		guilty = writes(d.Culprits[0])
	}
	tests, _ := s.Tests(ctx, d.Test, "")
	tests = slices.DeleteFunc(tests, func(test string) bool { return len(guilty) == 0 || moduleOf(test) != moduleOf(d.Test) })
	for _, test := range tests[:min(len(tests), mostSurveyed)] {
		if slices.ContainsFunc(writes(test), func(name string) bool { return slices.Contains(guilty, name) }) {
			sharers = append(sharers, test)
		}
	}
	return sharers
}

func moduleOf(test string) string { return strings.TrimSuffix(test, lastName(test)) }

// lock has the two sides take one mutex, and with them the sharers and every test of their module that changes the
// process.
func (s *suite) lock(file function, d runner.Diagnosis, sharers []string) bool {
	module := moduleOf(d.Test)
	opens := []int{file.open}
	for _, test := range sharers {
		if sharer, found := s.function(test); found && sharer.Path == file.Path {
			opens = append(opens, sharer.open)
		}
	}
	for _, test := range d.Culprits {
		culprit, _ := s.function(test)
		if opens = append(opens, culprit.open); moduleOf(test) != module {
			return false
		}
	}
	indent := file.Indent(file.open)
	first, last := file.open, file.open
	inside := func(line int) bool {
		return strings.TrimSpace(file.Lines[line]) == "" || strings.HasPrefix(file.Lines[line], indent)
	}
	for first > 0 && inside(first-1) {
		first--
	}
	for last < len(file.Lines)-1 && inside(last+1) {
		last++
	}
	top := slices.Min(opens)
	for line := first; line <= last; line++ {
		if !functionStart.MatchString(file.Lines[line]) || file.Indent(line) != indent || !slices.ContainsFunc(file.Lines[file.Above(line):line], testAttribute.MatchString) {
			continue
		}
		if top = min(top, line); slices.ContainsFunc(file.Lines[line:file.End(line)], changesProcess.MatchString) {
			opens = append(opens, line)
		}
	}
	file.Insert(file.Above(top), indent, "// These tests share the state of the process, so they must not overlap.",
		"static SERIAL: std::sync::Mutex<()> = std::sync::Mutex::new(());", "")
	for _, open := range slices.Compact(slices.Sorted(slices.Values(opens))) {
		file.Insert(open+1, indent, "\tlet _serial = SERIAL.lock().unwrap_or_else(|e| e.into_inner());")
	}
	return true
}
