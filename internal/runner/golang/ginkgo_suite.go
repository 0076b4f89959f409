package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// specGlue joins the tests of a package, and uses only what Ginkgo exports. Its lines are placed outside the repository.
const specGlue = `package %s_test

import (
	"encoding/json"
	hook "testing/dtplan"

	"github.com/onsi/ginkgo/v2"
)

//line /dtplan/ginkgo.go:1
func init() {
	if !hook.Active() {
		return
	}
	tell := func(suite string, r ginkgo.SpecReport) {
		r.CapturedGinkgoWriterOutput, r.CapturedStdOutErr, r.ReportEntries = "", "", nil
		data, _ := json.Marshal(map[string]interface{}{"Suite": suite, "Text": r.FullText(), "Ordered": r.IsInOrderedContainer, "Report": r})
		hook.EndSpec(data)
	}
	runs := func(r ginkgo.SpecReport) bool { return r.State.String() != "skipped" && r.State.String() != "pending" }
	begun := false
	ginkgo.ReportBeforeEach(func(r ginkgo.SpecReport) {
		if begun = runs(r) && !hook.Listing(); begun {
			hook.BeginSpec(r.FullText())
		}
	})
	ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) {
		if begun {
			tell("", r)
		}
	})
	ginkgo.ReportAfterSuite("", func(all ginkgo.Report) {
		for _, r := range all.SpecReports {
			if hook.Listing() && r.LeafNodeType.String() == "It" {
				tell(all.SuiteDescription, r)
			}
		}
	})
}
`

// specSeeds is how many seeds are asked for an order. One that a seed can give to two or three specs is all but surely
// among them, and a longer one is always part of an order that was listed.
const specSeeds = 32

// spec is what the glue tells of one.
type spec struct {
	Suite, Text string
	Ordered     bool
	Report      struct {
		State                       string
		MaxFlakeAttempts            int
		ContainerHierarchyLocations []specLocation
		LeafNodeLocation            specLocation
		Failure                     struct {
			Message, ForwardedPanic string
			Location                specLocation
		}
	}
}

type specLocation struct {
	FileName   string
	LineNumber int
}

// specSuite runs the specs of a package. Ginkgo's own flags pick and order them, so every order is one that CI can meet.
type specSuite struct {
	*suite
	// flags holds CI's flags for Ginkgo, and test names the Go test that runs the suite.
	flags map[string][]string
	test  string
	// seeds lists those that were asked, and orders what each gives.
	seeds  []string
	orders map[string][]*spec
	byName map[string]*spec
}

func openSpecs(ctx context.Context, target runner.Target) (*specSuite, error) {
	inner, err := openPackage(ctx, target, true)
	if err != nil {
		return nil, err
	}
	if inner.unhooked != nil {
		return nil, inner.unhooked
	}
	s := &specSuite{suite: inner, flags: inner.call.TakeGinkgoFlags(), orders: map[string][]*spec{}, byName: map[string]*spec{}}
	i := slices.IndexFunc(s.suiteTests, s.selects)
	if i < 0 {
		return nil, fmt.Errorf("no test of %s calls RunSpecs", s.pkg.ImportPath)
	}
	s.test = s.suiteTests[i]
	specs, err := s.order(ctx, s.seed(1))
	for _, each := range specs {
		s.byName[golog.OneLine(each.Text)] = each
	}
	inner.specPlace = func(name string) report.Place {
		if found := s.named(name); found != nil {
			return s.place(found.Report.LeafNodeLocation)
		}
		return report.Place{}
	}
	return s, err
}

func (s *specSuite) place(at specLocation) report.Place {
	return report.Place{File: s.relative(at.FileName), Line: at.LineNumber}
}

func (s *specSuite) seed(n int) string {
	if s.flags["randomize-all"] != nil {
		return strconv.Itoa(n) + golog.EverySpec
	}
	return strconv.Itoa(n)
}

var bracketed = regexp.MustCompile(`\[[^\[\]]*\]`)

// named finds a spec. A log puts labels in brackets after a name, or within it, where the text may have brackets too.
func (s *specSuite) named(name string) *spec {
	for text := golog.OneLine(name); ; {
		if found := s.byName[text]; found != nil {
			return found
		}
		open := strings.LastIndex(text, " [")
		if open < 0 || !strings.HasSuffix(text, "]") {
			break
		}
		text = text[:open]
	}
	bare := func(text string) string { return golog.OneLine(bracketed.ReplaceAllString(text, "")) }
	var found *spec
	for text, each := range s.byName {
		if bare(text) == bare(name) {
			if found != nil {
				return nil
			}
			found = each
		}
	}
	return found
}

// spelled returns some of CI's flags for Ginkgo.
func (s *specSuite) spelled(names ...string) []string {
	var flags []string
	for _, name := range names {
		for _, value := range s.flags[name] {
			flags = append(flags, "-ginkgo."+name+"="+value)
		}
	}
	return flags
}

// order asks the suite in which order a seed runs its specs. Those that CI's flags leave out are there, as skipped.
func (s *specSuite) order(ctx context.Context, seed string) ([]*spec, error) {
	if specs, known := s.orders[seed]; known {
		return specs, nil
	}
	path, err := s.binary(ctx, variant{race: s.call.Race})
	if err != nil {
		return nil, err
	}
	flags := slices.Concat(s.testFlags("-test."), seedFlags("-ginkgo.", seed), []string{"-ginkgo.dry-run"},
		s.spelled("focus", "skip", "focus-file", "skip-file", "label-filter", "sem-ver-filter"))
	ran, events, err := s.startHooked(ctx, path, hook.Request{Groups: []hook.Group{{Tests: []string{s.test}}}, List: true}, flags, nil, 2*time.Minute)
	if err != nil {
		return nil, err
	}
	specs := toldSpecs(events)
	if len(specs) == 0 {
		t := readOutput(string(ran.Output))
		return nil, errors.New("a dry run of the suite lists no specs: " + t.LastWords())
	}
	s.seeds, s.orders[seed] = append(s.seeds, seed), specs
	return specs, nil
}

func toldSpecs(events []hook.Event) []*spec {
	var specs []*spec
	for _, event := range events {
		if each := new(spec); event.Kind == hook.EventSpec && json.Unmarshal([]byte(event.Name), each) == nil {
			specs = append(specs, each)
		}
	}
	return specs
}

var orderedMark = regexp.MustCompile(`\bOrdered\b`)

// container returns where the Ordered container of a spec is declared, or nothing.
func (s *specSuite) container(of *spec) specLocation {
	containers := of.Report.ContainerHierarchyLocations
	if !of.Ordered || len(containers) == 0 {
		return specLocation{}
	}
	return containers[max(0, slices.IndexFunc(containers, func(at specLocation) bool { return orderedMark.MatchString(s.line(s.place(at))) }))]
}

// leadIn returns the specs before one in its Ordered container. It is meant to need them, so it never runs without.
func (s *specSuite) leadIn(last *spec) []string {
	specs := s.orders[s.seeds[0]]
	var texts []string
	for i := slices.Index(specs, last) - 1; last.Ordered && i >= 0 && s.container(specs[i]) == s.container(last); i-- {
		if specs[i].Report.State == "passed" {
			texts = slices.Insert(texts, 0, specs[i].Text)
		}
	}
	return texts
}

func (s *specSuite) Tests(ctx context.Context, test, seed string) ([]string, error) {
	if strings.HasSuffix(seed, golog.EverySpec) {
		s.flags["randomize-all"] = []string{""}
	}
	number, _ := strconv.Atoi(cmp.Or(strings.TrimSuffix(seed, golog.EverySpec), "1"))
	specs, err := s.order(ctx, s.seed(number))
	var tests []string
	traced, seen := s.named(test), map[string]bool{}
	if traced != nil {
		for _, text := range s.leadIn(traced) {
			seen[text] = true
		}
	}
	for _, each := range specs {
		switch {
		case seen[each.Text]:
		case traced != nil && each.Text == traced.Text:
			tests = append(tests, test)
		case each.Report.State == "passed":
			tests = append(tests, golog.OneLine(each.Text))
		}
		seen[each.Text] = true
	}
	return tests, err
}

// selection is a run of some specs.
type selection struct {
	flags []string
	// names holds the names that were asked for, by the specs' texts.
	names map[string]string
	// first and last are the texts of the specs before which state is compared.
	first, last string
}

// choose finds the flags that run the specs in their order.
func (s *specSuite) choose(ctx context.Context, tests []string) (selection, error) {
	chosen := selection{names: map[string]string{}}
	var texts []string
	retried := s.flags["flake-attempts"] != nil
	for i, test := range tests {
		found := s.named(test)
		if found == nil {
			continue
		}
		chosen.names[found.Text], retried = test, retried || found.Report.MaxFlakeAttempts > 1
		if i == len(tests)-1 {
			texts = append(texts, slices.DeleteFunc(s.leadIn(found), func(text string) bool { return chosen.names[text] != "" })...)
			chosen.last = found.Text
			if len(texts) > len(chosen.names)-1 {
				chosen.last = texts[len(chosen.names)-1]
			}
		}
		texts = append(texts, found.Text)
	}
	if len(texts) == 0 {
		return chosen, runner.ErrNoSuchOrder
	}
	chosen.first = texts[0]
	for _, text := range texts {
		chosen.flags = append(chosen.flags, "-ginkgo.focus=^"+regexp.QuoteMeta(s.orders[s.seeds[0]][0].Suite+" "+text)+"$")
	}
	// A suite may ask which labels are wanted.
	if chosen.flags = append(chosen.flags, s.spelled("label-filter")...); retried {
		chosen.flags = append(chosen.flags, "-ginkgo.flake-attempts=1")
	}
	seeds := slices.Clone(s.seeds)
	for n := range specSeeds {
		seeds = append(seeds, s.seed(n+1))
	}
	for _, seed := range seeds {
		specs, err := s.order(ctx, seed)
		if err != nil {
			return chosen, err
		}
		if left := texts; slices.ContainsFunc(specs, func(each *spec) bool {
			if each.Text == left[0] {
				left = left[1:]
			}
			return len(left) == 0
		}) {
			chosen.flags = append(chosen.flags, seedFlags("-ginkgo.", seed)...)
			return chosen, nil
		}
	}
	return chosen, runner.ErrNoSuchOrder
}

func (s *specSuite) Run(ctx context.Context, c runner.Conditions) (runner.Outcome, error) {
	chosen, err := s.choose(ctx, c.Tests)
	if err != nil {
		return runner.Outcome{}, err
	}
	l, err := s.prepare(ctx, c)
	if err != nil {
		return runner.Outcome{}, err
	}
	request := s.request(c, nil)
	request.Groups, request.First, request.Last = []hook.Group{{Tests: []string{s.test}}}, chosen.first, chosen.last
	ran, events, err := s.startHooked(ctx, l.binary, request, append(l.flags, chosen.flags...), l.env, l.limit)
	if err != nil {
		return runner.Outcome{}, err
	}
	outcome := s.specOutcome(ran, events, chosen)
	s.readEvents(&outcome, events)
	outcome.Probed = c.Probe
	return outcome, nil
}

func (s *specSuite) specOutcome(ran proc.Result, events []hook.Event, chosen selection) runner.Outcome {
	outcome := runner.Outcome{Elapsed: ran.Elapsed}
	// What the process as a whole came to is read as for any Go test.
	whole := s.outcome(ran, [][]string{{s.test}})
	if outcome.Outside = whole.Outside; outcome.Outside.Kind == "" && len(whole.Results) > 0 {
		outcome.Outside = whole.Results[0].Failure
	}
	ended, failed := toldSpecs(events), false
	begun := slices.DeleteFunc(slices.Clone(events), func(event hook.Event) bool { return event.Kind != hook.EventBeginSpec })
	outputs := strings.Split(string(ran.Output), hook.SpecBoundary)[1:]
	for i, event := range begun {
		result := runner.Result{Test: chosen.names[event.Name], Status: runner.Failed, Failure: outcome.Outside}
		if i < len(ended) {
			result.Status, result.Failure = s.specStatus(ended[i])
		}
		if len(outputs) == len(begun) {
			if t := readOutput(outputs[i]); t.Raced != nil {
				result.Status, result.Besides = runner.Failed, result.Failure
				result.Failure = s.located(runner.Failure{Kind: runner.KindRace, Message: golog.RaceMessage, Race: t.Raced, Places: t.Raced})
			}
		}
		failed = failed || result.Status == runner.Failed && i < len(ended)
		// Specs of one name count as one, which fails if any does.
		if same := slices.IndexFunc(outcome.Results, func(r runner.Result) bool { return r.Test == result.Test }); same < 0 && result.Test != "" {
			outcome.Results = append(outcome.Results, result)
		} else if same >= 0 && outcome.Results[same].Status != runner.Failed {
			outcome.Results[same] = result
		}
	}
	if failed && len(ended) == len(begun) {
		outcome.Outside = runner.Failure{}
	}
	return outcome
}

func (s *specSuite) specStatus(ended *spec) (runner.Status, runner.Failure) {
	switch r := ended.Report; r.State {
	case "passed":
		return runner.Passed, runner.Failure{}
	case "skipped":
		return runner.Skipped, runner.Failure{}
	default:
		return runner.Failed, golog.SpecFailure(r.State, r.Failure.Message, r.Failure.ForwardedPanic, s.place(r.Failure.Location))
	}
}

func (s *specSuite) Repro(ctx context.Context, c runner.Conditions) string {
	chosen, err := s.choose(ctx, c.Tests)
	if v := s.variantFor(c); err != nil || v.instrumented || v.patched {
		return ""
	}
	return s.reproLine(c, append([]string{"-run", runPattern(s.test), "-count=1"}, chosen.flags...))
}

func (s *specSuite) Command() (dir string, args []string) {
	if dir, args = s.suite.Command(); s.flags["randomize-all"] != nil && !slices.Equal(args, s.target.Command) {
		args = append(args, "-ginkgo.randomize-all")
	}
	return dir, args
}
