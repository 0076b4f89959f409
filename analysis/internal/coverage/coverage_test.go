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
	paths := slices.Sorted(maps.Keys(after))
	base, head := source.OpenPair(t.Context(), tree(before), tree(after), paths)
	x := NewIndex(head, paths)
	x.MarkChanged(base, paths)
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

func TestGoTestsAreGraded(t *testing.T) {
	for _, c := range []struct{ name, before, after, trigger, status, gap, text string }{
		{"none", "", "", catalog.ByConcurrency, report.Uncovered, report.GapNoTest, "No test was found that calls `Publish` directly."},
		{"another type's method", "", `func TestA(t *testing.T) { (&Outbox{}).Publish() }`, catalog.ByInput, report.Uncovered, report.GapNoTest, "No test"},
		{"skipped", "", strings.Replace(aimedTest, "{", `{ t.Skip("later");`, 1), catalog.ByConcurrency, report.Uncovered, report.GapNoTest, "No test"},
		{"from afar", "", `func TestA(t *testing.T) { New().Serve() }`, catalog.ByInput, report.PartlyCovered, report.GapShallow, "`Serve`"},
		{"no assertion", "", `func TestA(t *testing.T) { New().Publish() }`, catalog.ByInput, report.PartlyCovered, report.GapWeakOracle, "no assertion"},
		{"aimed, on one goroutine", "", strings.Replace(aimedTest, "go ", "", 1), catalog.ByConcurrency, report.PartlyCovered, report.GapNoScale, "not seen to start a second goroutine"},
		{"aimed, with no fault", "", aimedTest, catalog.ByFault, report.PartlyCovered, report.GapNoFault, "inject a fault"},
		{"concurrent, for another purpose", "", strings.Replace(aimedTest, "Blocks", "Wakes", 1), catalog.ByConcurrency, report.PartlyCovered, report.GapShallow, "`TestSlowReaderWakesNobody`"},
		{"older than the change", aimedTest, aimedTest, catalog.ByConcurrency, report.PartlyCovered, report.GapShallow, "older than this change"},
		{"only renamed", strings.Replace(aimedTest, "Blocks", "Wakes", 1), aimedTest, catalog.ByConcurrency, report.PartlyCovered, report.GapShallow, "older than this change"},
		{"only touched", strings.Replace(aimedTest, "New()", "New(1)", 1), aimedTest, catalog.ByConcurrency, report.PartlyCovered, report.GapShallow, "older than this change"},
		{"new and aimed", "", aimedTest, catalog.ByConcurrency, report.Covered, "", "in this change"},
		{"through a helper", "", `func flood(h *Hub) { go h.Publish() }
			func TestPublishNeverBlocks(t *testing.T) { flood(New()) }`, catalog.ByConcurrency, report.Covered, "", "in this change"},
	} {
		v := judge(t, map[string]string{"hub.go": hub, "hub_test.go": "package hub\n" + c.before},
			map[string]string{"hub.go": hub, "hub_test.go": "package hub\n" + c.after}, "hub.go", c.trigger)
		assert.Equal(t, []string{c.status, c.gap}, []string{v.Status, v.Gap}, c.name)
		assert.Contains(t, v.Text, c.text, c.name)
	}
}

func TestANewTestOfWhatChangedSettlesAGeneralFinding(t *testing.T) {
	const test = `package hub
func TestFull(t *testing.T) { h := New(); h.%s = 1; h.Publish(); require.True(t, ok) }`
	for field, want := range map[string]string{"maxQueued": report.Covered, "maxTopics": report.PartlyCovered, "opts": report.PartlyCovered} {
		paths := []string{"hub.go", "hub_test.go"}
		base, head := source.OpenPair(t.Context(), tree(map[string]string{"hub.go": hub}), tree(map[string]string{"hub.go": hub, "hub_test.go": fmt.Sprintf(test, field)}), paths)
		x := NewIndex(head, paths)
		x.MarkChanged(base, paths)
		parsed, err := head.File("hub.go")
		require.NoError(t, err)
		got := x.Judge(Question{Func: parsed.Funcs[0], Trigger: catalog.ByFault, Aim: phrase.List("crash*"), General: true, Subjects: []string{"n > h.opts.maxQueued"}})
		assert.Equal(t, want, got.Status, field)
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

func TestAHandlerIsReachedByItsRoute(t *testing.T) {
	v := judge(t, nil, map[string]string{
		"app/api.py":        "@app.post('/orders/{id}/pay')\ndef pay(id):\n    pass\n",
		"tests/test_api.py": "def test_crash(client, failing_store):\n    assert client.post('/orders/1/pay').ok\n",
	}, "app/api.py", catalog.ByFault)
	assert.Equal(t, report.Covered, v.Status)
}

func TestNearReadsFewOfManyTests(t *testing.T) {
	tests := []string{"tests/unit/conftest.py", "tests/unit/test_ledger.py", "app/test_beside.py"}
	for i := range 100 {
		tests = append(tests, fmt.Sprintf("tests/other/test_%d.py", i))
	}
	assert.Equal(t, []string{"app/ledger.py", "app/test_beside.py", "tests/unit/conftest.py", "tests/unit/test_ledger.py"}, Near(tests, []string{"app/ledger.py"}))
}

func TestABorrowedAimNeedsTheSubjectToo(t *testing.T) {
	after := map[string]string{"hub.go": hub, "hub_test.go": "package hub\n" + aimedTest}
	paths := []string{"hub.go", "hub_test.go"}
	base, head := source.OpenPair(t.Context(), tree(nil), tree(after), paths)
	x := NewIndex(head, paths)
	x.MarkChanged(base, paths)
	parsed, err := head.File("hub.go")
	require.NoError(t, err)
	for subject, want := range map[string]string{"h.ok": report.Covered, "h.limit": report.PartlyCovered, "": report.PartlyCovered} {
		q := Question{Func: parsed.Funcs[0], Aim: phrase.List("block*"), Borrowed: true, Subjects: []string{subject}}
		assert.Equal(t, want, x.Judge(q).Status, subject)
	}
}

func TestTheSentenceSaysOnlyWhatWasSeen(t *testing.T) {
	const code = `package hub
func (h *Hub) starting() {}
func (r *Ring) starting() {}
func (h *Hub) Serve() { h.starting() }
func NewRing() *Ring { ring := build(); run(ring.starting); return ring }`
	for test, want := range map[string]string{
		`func TestRing(t *testing.T) { require.NotNil(t, NewRing()) }`:             "No test was found that calls `starting` directly.",
		`func TestServe(t *testing.T) { require.Nil(t, (&Hub{}).Serve()) }`:        "`TestServe` can reach `starting` through `Serve`, but was not seen to inject a fault.",
		`func TestA(t *testing.T) { up(t) }; func up(t T) { (&Hub{}).starting() }`: "`TestA` calls `starting` through a helper, but is older than this change.",
		`func TestOther(t *testing.T) { require.Nil(t, (&Hub{}).Serve(errors.New("x"))) }
		 func TestStarting(t *testing.T) { require.Nil(t, (&Hub{}).starting()) }`: "`TestStarting` calls `starting`, but was not seen to inject a fault.",
	} {
		files := map[string]string{"hub.go": code, "hub_test.go": "package hub\n" + test}
		assert.Equal(t, want, judge(t, files, files, "hub.go", catalog.ByFault).Text)
	}
}

func TestOnlyInGoIsTTheHarness(t *testing.T) {
	v := judge(t, nil, map[string]string{
		"transport.py":      "class Transport:\n    def write(self):\n        pass\n",
		"test_transport.py": "def test_a():\n    t = Transport()\n    assert t.write()\n",
	}, "transport.py", catalog.ByInput)
	assert.Contains(t, v.Text, "`test_a`, in this change, calls `write`")
}
