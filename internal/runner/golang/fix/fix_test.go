package fix

import (
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
)

// patched returns a test file as the first patch for a cause leaves it, or else the blocker. The line marked "// here"
// is the guilty one, and complains unless another is marked "// fails".
func patched(t *testing.T, cause, text string) string {
	t.Helper()
	before, _, _ := strings.Cut(text, "// here")
	site := runner.Site{Place: report.Place{File: "p_test.go", Line: 1 + strings.Count(before, "\n")}}
	failure := runner.Failure{Places: []report.Place{site.Place}}
	if cause == report.CauseInterleaving {
		site.Kind = runner.SiteRead
	}
	if before, _, marked := strings.Cut(text, "// fails"); marked {
		failure.Places[0].Line = 1 + strings.Count(before, "\n")
	}
	f := &fixer{Package: Package{Importer: NewImporter(nil), Set: token.NewFileSet()}, Diagnosis: runner.Diagnosis{Test: "TestA", Failure: failure, Sites: []runner.Site{site}},
		checked: map[string]*types.Info{}}
	file, err := code.ParseSource(f.Set, site.Place.File, []byte(strings.NewReplacer(" // here", "", " // fails", "").Replace(text)), nil)
	require.NoError(t, err)
	f.Sources = []*code.Source{file}
	if blocker := fixes[cause](f); len(f.patches) == 0 {
		return blocker
	}
	return string(f.patches[0].Files[file.Path])
}

func TestPatches(t *testing.T) {
	const head = `package p

import (
	"math/rand"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestA(t *testing.T) {
`
	for name, test := range map[string]struct{ cause, body, want string }{
		"a sleep before a testify assertion": {report.CauseAsyncWait,
			"\ttime.Sleep(time.Second) // here\n\trequire.Len(t, c.Done(), 2)\n",
			"{\n\trequire.EventuallyWithT(t, func(c2 *assert.CollectT) {\n\t\tassert.Len(c2, c.Done(), 2)\n\t}, 5*time.Second, time.Millisecond)\n}"},
		"a sleep before a bare variable is read": {report.CauseAsyncWait,
			"\ttime.Sleep(time.Second) // here\n\trequire.True(t, done)\n", "wait on a channel"},
		"an early testify assertion": {report.CauseInterleaving,
			"\tn, err := s.Count() // here\n\trequire.NoError(t, err)\n\trequire.Equal(t, 2, n) // fails\n",
			"\t\tn, err := s.Count()\n\t\tif !assert.NoError(t, err) {\n\t\t\treturn\n\t\t}\n\t\tassert.Equal(c, 2, n)\n\t}, 5*time.Second, time.Millisecond)\n}"},
		"an early read that later lines use": {report.CauseInterleaving,
			"\tall := s.All() // here\n\trequire.Len(t, all, 2) // fails\n\tprint(all)\n", "time.Millisecond)\n\tall := s.All()\n\trequire.Len(t, all, 2)\n"},
		"an early read in a package with a way to wait": {report.CauseInterleaving,
			"\tif s.Len() != 2 { // here\n\t\tt.Fatal()\n\t}\n}\n\nfunc waitUntil(t testing.TB, f func() bool, every, limit time.Duration) {\n",
			"\twaitUntil(t, func() bool { return s.Len() == 2 }, time.Millisecond, 5*time.Second)\n\tif s.Len() != 2 {"},
		"an early read in a bubble": {report.CauseInterleaving,
			"\tsynctest.Test(t, func(t *testing.T) {\n\t\trequire.True(t, done) // here\n\t})\n", "\t\tsynctest.Wait()\n\t\trequire.True(t, done)"},
		"an early call that would be retried":         {report.CauseInterleaving, "\trequire.True(t, q.TryPush(1)) // here\n", "wait for the asserted state"},
		"an early call that is checked for its error": {report.CauseInterleaving, "\trequire.NoError(t, s.Ping()) // here\n", "wait for the asserted state"},
		"a map that is written out": {report.CauseIteration,
			"\tfor k, v := range m { // here\n\t\tprint(k, v)\n\t}\n", "\tsort.Strings(keys)\n\tfor _, k := range keys {\n\t\tv := m[k]\n"},
		"a map that is walked by reflection": {report.CauseIteration,
			"\tfor _, k := range v.MapKeys() { // here\n\t\tprint(k)\n\t}\n", "fmt.Sprint(keys[i]) < fmt.Sprint(keys[j]) })\n\tfor _, k := range keys {"},
		"the test's own draws": {report.CauseSeed,
			"\tprint(rand.Intn(6)) // here\n", "\tprint(rng.Intn(6))\n"},
		"a server that is set up while it runs": {report.CauseRace,
			"\ts := httptest.NewTLSServer(nil)\n\ts.Config.ErrorLog = nil // here\n", "NewUnstartedServer(nil)\n\ts.Config.ErrorLog = nil\n\ts.StartTLS()\n"},
	} {
		assert.Contains(t, patched(t, test.cause, head+test.body+"}\n\nvar m map[string]int\n"), test.want, name)
	}
}

func TestPatchLeavesTheRestOfAFileAsItWas(t *testing.T) {
	original := "package p\r\n\r\nvar  odd=1\r\n\r\nfunc f() {\r\n\ta()\r\n}\r\n"
	edited := "package p\n\nvar odd = 1\n\nfunc f() {\n\ta()\n\tb()\n}\n"
	assert.Equal(t, strings.Replace(original, "a()\r\n", "a()\r\n\tb()\r\n", 1), string(keepUntouched([]byte(original), []byte(edited))))
}
