package coverage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

func tree(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

// judge asks about the first function of file, after a change that turns the base's files into the head's.
func judge(t *testing.T, before, after map[string]string, file, trigger string) Verdict {
	t.Helper()
	all := slices.Sorted(maps.Keys(after))
	paths := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return before[name] == after[name] })
	base, head := source.OpenPair(t.Context(), tree(before), tree(after), paths)
	x := OfChange(base, head, paths, func() []string { return all })
	parsed, err := head.File(file)
	require.NoError(t, err)
	return x.Judge(Question{Func: parsed.Funcs[0], Trigger: trigger, Aim: phrase.List("block*, crash*")})
}

const (
	hub = `package hub
func (h *Hub) Publish() {}
func (h *Hub) Serve() { h.loop() }
func (h *Hub) loop() { h.Publish() }
func New() *Hub { return nil }
func (o *Outbox) Publish() {}`
	aimedTest = `func TestSlowReaderBlocksNobody(t *testing.T) { h := New(); go h.Publish(); h.Publish(); require.True(t, ok) }`
)

func TestOnlyWhatIsCertainIsSaid(t *testing.T) {
	for _, c := range []struct{ name, before, after, trigger, status, gap, text string }{
		{"none", "", "", catalog.ByConcurrency, report.Uncovered, report.GapNoTest, "This change touches no test."},
		{"from afar", "", `func TestA(t *testing.T) { New().Serve() }`, catalog.ByInput, report.Unknown, "", ""},
		{"skipped", "", strings.Replace(aimedTest, "{", `{ t.Skip("later");`, 1), catalog.ByConcurrency, report.Unknown, "", ""},
		{"aimed, on one goroutine", "", strings.Replace(aimedTest, "go ", "", 1), catalog.ByConcurrency, report.PartlyCovered, report.GapNoScale, "(1 in all) has a `go` statement"},
		{"aimed, with no fault", "", aimedTest, catalog.ByFault, report.PartlyCovered, "", "in this change, calls `Publish`."},
		{"concurrent, for another purpose", "", strings.Replace(aimedTest, "Blocks", "Wakes", 1), catalog.ByConcurrency, report.PartlyCovered, "", "`TestSlowReaderWakesNobody`"},
		{"older than the change", aimedTest, aimedTest, catalog.ByConcurrency, report.PartlyCovered, report.GapNoTest, "This change touches no test."},
		{"only renamed", strings.Replace(aimedTest, "Blocks", "Wakes", 1), aimedTest, catalog.ByConcurrency, report.PartlyCovered, "", ""},
		{"only touched", strings.Replace(aimedTest, "New()", "New(1)", 1), aimedTest, catalog.ByConcurrency, report.PartlyCovered, "", "calls `Publish`"},
		{"no fault at all", "", `func TestA(t *testing.T) { New().Publish() }`, catalog.ByFault, report.PartlyCovered, report.GapNoFault, "(1 in all) mentions a crash"},
		{"only another is concurrent", "", "func TestA(t *testing.T) { New().Publish() }\nfunc TestB(t *testing.T) { go other() }",
			catalog.ByConcurrency, report.PartlyCovered, report.GapNoScale, "in this change that calls `Publish` (1 in all)"},
		{"new and aimed", "", aimedTest, catalog.ByConcurrency, report.Covered, "", "in this change"},
		{"through a helper", "", `func flood(h *Hub) { go h.Publish() }
			func TestPublishNeverBlocks(t *testing.T) { flood(New()) }`, catalog.ByConcurrency, report.Covered, "", "in this change"},
	} {
		v := judge(t, map[string]string{"hub.go": hub, "hub_test.go": "package hub\n" + c.before},
			map[string]string{"hub.go": hub, "hub_test.go": "package hub\n" + c.after}, "hub.go", c.trigger)
		assert.Equal(t, []string{c.status, c.gap}, []string{v.Status, v.Gap}, c.name)
		assert.Contains(t, v.Text, c.text, c.name)
		assert.Equal(t, c.text == "", v.Text == "", "%s: %s", c.name, v.Text)
	}
}

func TestEveryLanguageTellsConcurrentFromSerial(t *testing.T) {
	for _, c := range []struct{ file, code, testFile, test, concurrent, serial string }{
		{"app/hub.py", "class Hub:\n    def publish(self):\n        pass\n", "tests/test_hub.py",
			"from app.hub import Hub\ndef test_never_blocks():\n    hub = Hub()\n    %s\n    assert hub.done\n", "Thread(target=hub.publish).start()", "hub.publish()"},
		{"src/hub.ts", "export class Hub { publish() {} }", "test/hub.test.ts",
			"import { Hub } from '../src/hub';\nit('never blocks', async () => { const hub = new Hub(); %s; expect(hub.done).toBe(true); });", "await Promise.all([hub.publish(), hub.publish()])", "await hub.publish()"},
		{"src/hub.js", "function publish() {}", "src/hub.test.js",
			"const { publish } = require('./hub');\ntest('never blocks', async () => { %s; expect(1).toBe(1); });", "await Promise.all([publish(), publish()])", "await publish()"},
		{"src/hub.rs", "impl Hub { pub fn publish(&self) {} }", "tests/hub.rs",
			"#[test]\nfn never_blocks() { let hub = Hub::new(); %s; assert!(hub.done()); }", "std::thread::spawn(|| hub.publish())", "hub.publish()"},
		{"src/main/java/Hub.java", "class Hub { void publish() {} }", "src/test/java/HubTest.java",
			"class HubTest { @Test void neverBlocks() { Hub hub = new Hub(); %s; assertTrue(hub.done); } }", "new Thread(() -> hub.publish()).start()", "hub.publish()"},
	} {
		for body, want := range map[string]string{c.concurrent: "", c.serial: report.GapNoScale} {
			v := judge(t, nil, map[string]string{c.file: c.code, c.testFile: fmt.Sprintf(c.test, body)}, c.file, catalog.ByConcurrency)
			assert.Equal(t, want, v.Gap, "%s: %s", c.file, body)
		}
	}
}

func TestOnlyInGoIsTTheHarness(t *testing.T) {
	v := judge(t, nil, map[string]string{
		"transport.py":      "class Transport:\n    def write(self):\n        pass\n",
		"test_transport.py": "def test_a():\n    t = Transport()\n    assert t.write()\n",
	}, "transport.py", catalog.ByInput)
	assert.Contains(t, v.Text, "`test_a`, in this change, calls `write`")
}
