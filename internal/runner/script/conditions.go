package script

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/runner"
)

func inTests(sites []runner.Site) bool {
	return !slices.ContainsFunc(sites, func(site runner.Site) bool { return !testFile.MatchString(site.Place.File) })
}

// nameZone has no patch: a TZ for the whole script would hide from every test what users in other zones meet.
func (s *suite) nameZone(d runner.Diagnosis) ([]runner.Patch, error) {
	if len(d.Sites) > 0 && inTests(d.Sites) {
		return nil, errors.New("the test itself uses the local time zone; name the zone that it expects")
	}
	return nil, errors.New("product code may take part, so this may be a real bug in that time zone; setting `TZ` would only hide it")
}

func (s *suite) pinClock(d runner.Diagnosis) ([]runner.Patch, error) {
	if !inTests(d.Sites) {
		return nil, errors.New("product code reads the clock, so this may be a real bug; a fixed clock would hide it")
	}
	f, open, err := s.editBody(d.Test)
	if err != nil {
		return nil, err
	}
	moment := "new Date('" + d.Passing.Clock.UTC().Format(time.RFC3339) + "')"
	pin := f.use(f.mocks) + ".setSystemTime(" + moment + ");"
	if s.framework == jest {
		pin = "jest.useFakeTimers({ now: " + moment + ", advanceTimers: true });"
	}
	f.add(open+1, f.Indent(open)+f.Unit, pin)
	if err := f.addHook(nil, []string{f.mocks + ".useRealTimers();"}); err != nil {
		return nil, err
	}
	return []runner.Patch{f.patch("pin the clock; if the code should work at the failing time, fix the code instead")}, nil
}

var listening = regexp.MustCompile(`^(\s*(?:(?:const|let) ([\w$]+) = .*|.*?([\w$]+))\.listen\()([\w$]+)`)

// anyPort has a server that the test itself starts take a free port, and the rest of the test ask for that.
func (s *suite) anyPort(d runner.Diagnosis) ([]runner.Patch, error) {
	f, err := s.edit(d.Test)
	if err != nil {
		return nil, err
	}
	blocked := errors.New("the port is bound outside the test's body; listen on port 0 there, and read the port from `server.address()`")
	open, closing, err := f.body(d.Test)
	if err != nil || len(d.Sites) == 0 || d.Sites[0].Place.File != f.Path {
		return nil, blocked
	}
	at := d.Sites[0].Place.Line - 1
	if at <= open || at >= closing || !listening.MatchString(f.Lines[at]) {
		return nil, blocked
	}
	match := listening.FindStringSubmatch(f.Lines[at])
	address := strings.ReplaceAll(cmp.Or(match[2], match[3]), "$", "$$") + ".address()"
	if f.typed() {
		address = "(" + address + " as { port: number })"
	}
	f.Replace(at, match[1]+"0"+f.Lines[at][len(match[0]):])
	old := regexp.QuoteMeta(match[4])
	inText := regexp.MustCompile("['\"`]([^'\"`]*:)" + old + "\\b([^'\"`]*)['\"`]")
	inCode := regexp.MustCompile(`([^\w$.])` + old + `\b`)
	for line := at + 1; line < closing; line++ {
		// Text is made a template first, so that the number in it becomes code.
		code := inText.ReplaceAllString(f.Lines[line], "`${1}$${"+match[4]+"}${2}`")
		f.Replace(line, inCode.ReplaceAllString(code, "${1}"+address+".port"))
	}
	return []runner.Patch{f.patch("listen on port 0, and use the port that the system gives")}, nil
}
