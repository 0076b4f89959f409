package analysis

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
)

type files map[string]string

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

const (
	safeHub = `package hub

import "sync"

type Hub struct {
	mu  sync.Mutex
	out chan string
}

func (h *Hub) Redirect(out chan string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.out = out
}

func (h *Hub) Publish(message string) {
	h.mu.Lock()
	out := h.out
	h.mu.Unlock()
	out <- message
}
`
	stalledReaderTest = `package hub

func TestStalledReaderBlocksNobody(t *testing.T) {
	h := &Hub{out: make(chan string)}
	go h.Publish("a")
	h.Redirect(nil)
}
`
)

var (
	riskyHub = strings.Replace(safeHub, "\th.mu.Unlock()\n\tout <- message", "\tout <- message\n\th.mu.Unlock()", 1)
	project  = files{"hub/hub.go": safeHub, "README.md": "A slow consumer never blocks the others.\n"}
	risk     = files{"hub/hub.go": riskyHub}
)

func request(base, edits files) Request {
	return Request{Base: base.tree(), Head: base.with(edits).tree(), Paths: slices.Sorted(maps.Keys(edits))}
}

func plan(t *testing.T, r Request) *report.Plan {
	t.Helper()
	p, err := Plan(t.Context(), r)
	require.NoError(t, err)
	return p
}

func TestEverySectionPointsBack(t *testing.T) {
	p := plan(t, request(project, risk))
	require.Len(t, p.Hypotheses, 1)
	require.Len(t, p.Scenarios, 1)
	h, s := p.Hypotheses[0], p.Scenarios[0]
	assert.False(t, p.Quiet)
	assert.Equal(t, []report.Claim{{
		ID: "C1", Category: "liveness", Text: "A slow consumer never blocks the others.", Origin: "document", Source: report.Place{File: "README.md", Line: 1},
	}}, p.Claims)
	assert.Equal(t, report.Evidence{File: "hub/hub.go", Line: 19, Function: "Hub.Publish"}, h.Evidence[0])
	assert.Equal(t, []report.MatrixCell{{Claim: "C1", Hypothesis: "H1", Status: report.Uncovered, Gap: report.GapNoTest}}, p.Matrix)
	assert.Equal(t, [][]string{{"C1"}, {"H1"}, {"C1"}}, [][]string{h.Claims, s.Hypotheses, s.Claims})
	assert.Contains(t, s.Skeleton, "AUTO-GENERATED from "+p.Path+", scenario S1")
	assert.Len(t, s.Tiers, 3)
	assert.Len(t, p.Model, 8)
	assert.Contains(t, []int{2, 3, 4}, len(p.Techniques))
	assert.NotEmpty(t, p.Environment)
	assert.NotEmpty(t, p.Adequacy.Argument)
}

func TestAClaimIsInferredWhereNoneFits(t *testing.T) {
	p := plan(t, request(project.with(files{"README.md": "Messages are delivered in order.\n"}), risk))
	require.Len(t, p.Claims, 1)
	assert.True(t, p.Claims[0].Inferred)
}

func TestOnlyTheChangesOwnTestSilencesARisk(t *testing.T) {
	test := files{"hub/hub_test.go": stalledReaderTest}
	p := plan(t, request(project, risk.with(test)))
	assert.True(t, p.Quiet)
	assert.Equal(t, report.Covered, p.Hypotheses[0].Coverage.Status)
	assert.Empty(t, p.Scenarios)

	assert.False(t, plan(t, request(project.with(test), risk)).Quiet, "the test was there before")
	halfway := files{"hub/hub_test.go": strings.Replace(stalledReaderTest, "\th.Redirect(nil)\n", "", 1)}
	assert.False(t, plan(t, request(project, risk.with(halfway))).Quiet, "nobody else needs the lock")
}

func TestSettingsComeFromTheBase(t *testing.T) {
	for _, text := range []string{"ignore: [hub/]", "disable: [send-under-lock]"} {
		settings := files{config.Path: text}
		assert.True(t, plan(t, request(project.with(settings), risk)).Quiet, text)
		assert.False(t, plan(t, request(project, risk.with(settings))).Quiet, "a change cannot excuse itself with %s", text)
	}
}

func TestAnUnknownRuleUnderDisableOnlyGetsANote(t *testing.T) {
	p := plan(t, request(project.with(files{config.Path: "disable: [send-under-lok, new-promise]"}), risk))
	assert.False(t, p.Quiet)
	require.Len(t, p.Notes, 1)
	assert.Contains(t, p.Notes[0], "`send-under-lok`, but there is no such rule. Did you mean `send-under-lock`?")
}

func TestASilencedFindingIsListed(t *testing.T) {
	p := plan(t, request(project, files{"hub/hub.go": strings.Replace(riskyHub, "<- message", "<- message // dtplan:ignore send-under-lock one reader", 1)}))
	assert.True(t, p.Quiet)
	require.Len(t, p.Ignored, 1)
	assert.True(t, p.Ignored[0].Added)
}

func TestAnEarlierPlanKeepsItsName(t *testing.T) {
	first := plan(t, request(project, risk)).Path
	assert.Equal(t, strings.TrimSuffix(first, ".md")+"-2.md", plan(t, request(project.with(files{first: "old"}), risk)).Path)
}

func TestTheSameChangeGivesTheSameBytes(t *testing.T) {
	base, edits := project, files{}
	for i := range 6 {
		name := fmt.Sprintf("hub%d/hub.go", i)
		base, edits[name] = base.with(files{name: safeHub, strings.Replace(name, ".go", "_test.go", 1): stalledReaderTest}), riskyHub
	}
	want, err := report.Marshal(plan(t, request(base, edits)))
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	for _, save := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		saved := maps.Clone(edits)
		for name := range saved {
			saved[name] = save(saved[name])
		}
		r := request(base, saved)
		random.Shuffle(len(r.Paths), func(i, j int) { r.Paths[i], r.Paths[j] = r.Paths[j], r.Paths[i] })
		got, err := report.Marshal(plan(t, r))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	}
}

func TestALargeChangeIsPlannedAndSaysWhatItLeftOut(t *testing.T) {
	base, edits := files{}, files{"big.go": "package big\n" + strings.Repeat("// Twenty thousand lines.\n", 20_001), "huge.go": strings.Repeat("\n", 4<<20+1)}
	for i := range 301 {
		name := fmt.Sprintf("hub%d/hub.go", i)
		base[name], edits[name] = safeHub, riskyHub
	}
	r := request(base, edits)
	r.Unread = map[string]string{"lost.go": "it could not be fetched"}
	p := plan(t, r)
	assert.Equal(t, 302, p.FileCount)
	assert.Equal(t, []report.Skipped{{File: "huge.go", Reason: "too large: the limit is 4 MiB"}, {File: "lost.go", Reason: "it could not be fetched"}}, p.Skipped)
	assert.Contains(t, p.Adequacy.NotCovered, fmt.Sprintf("Lesser findings that this plan has no room for: %d.", 301-len(p.Hypotheses)))
}

func TestCodePastALimitIsSkippedAndTheRestPlanned(t *testing.T) {
	p := plan(t, request(project, risk.with(files{
		"many/a.go": "package a\n" + strings.Repeat("func _() {}\n", 5001),
		"long/a.go": "package a\nfunc Long() {\n" + strings.Repeat("f()\n", 25_000) + "}",
	})))
	assert.Equal(t, []report.Skipped{
		{File: "long/a.go", Reason: "too large: Long has 50001 syntax nodes, and the limit is 50000"},
		{File: "many/a.go", Reason: "too large: it has 5001 functions, and the limit is 5000"},
	}, p.Skipped)
	assert.False(t, p.Quiet)
}

func TestAZeroByteDoesNotPassSourceOffAsBinary(t *testing.T) {
	p := plan(t, request(project, files{"a.js": "let a // \x00\n", "a.png": "PNG\r\n\x00"}))
	require.Len(t, p.Skipped, 2)
	assert.Contains(t, p.Skipped[0].Reason, "zero byte")
	assert.Equal(t, report.BinaryFile, p.Skipped[1].Reason)
}

func coverageByFirstWord(p *report.Plan) map[string]string {
	status := map[string]string{}
	for _, c := range p.Claims {
		if at := slices.IndexFunc(p.Matrix, func(cell report.MatrixCell) bool { return cell.Claim == c.ID }); at >= 0 {
			status[strings.Fields(c.Text)[0]] = p.Matrix[at].Status
		}
	}
	return status
}

func TestAProjectsClaimIsNotCoveredByChance(t *testing.T) {
	p := plan(t, Request{Project: true, Head: files{
		"README.md": "Queued invoices are delivered in order.\n",
		"store.go": `package store
// Drop is idempotent for expired archive segments and their manifests.
func Drop() {}
// Purge is idempotent for expired archive segments and their manifests.
func Purge() {}
func Load(items []int, retries int) { for _, item := range items { use(item) } }`,
		"store_test.go": `package store
func TestInvoicesAreQueuedInOrder(t *testing.T) { require.True(t, ok) }
func TestDropWithAnEmptyName(t *testing.T) { Drop(); require.True(t, ok) }
func TestPurgeAnExpiredSegmentTwice(t *testing.T) { Purge(); require.True(t, ok) }`,
	}.tree()})
	assert.Subset(t, coverageByFirstWord(p), map[string]string{"Queued": report.Unknown, "Drop": report.PartlyCovered, "Purge": report.Covered})
	assert.Contains(t, p.Model, report.Aspect{Name: "retries"})
}

func TestAFileWhoseOldSideDoesNotParseIsNotCounted(t *testing.T) {
	p := plan(t, request(files{"hub/hub.go": "<<<<<<<"}, risk))
	assert.Len(t, p.Skipped, 1)
	assert.Zero(t, p.FileCount)
}

func TestAnEndedContextGivesNoQuietPlan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Plan(ctx, request(project, risk))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAProjectRanksItsGaps(t *testing.T) {
	var stages []string
	p := plan(t, Request{Project: true, Progress: func(stage string, _, _ int) { stages = append(stages, stage) }, Head: files{
		"README.md": "`Keys` returns them in sorted order.\n\nA write that `Save` acknowledged is never lost.\n\n`Drop` is idempotent.\n",
		"store.go": `package store
import "os"
func Keys() []string { return nil }
func Save(f *os.File) error { if err := f.Sync(); err != nil { return err }; return os.Rename("a", "b") }
func Drop(tenantID string) {}`,
		"store_test.go": `package store
func TestSave(t *testing.T) { require.NoError(t, Save(nil)) }
func TestDropTwice(t *testing.T) { Drop("a"); Drop("a"); require.Empty(t, left) }`,
	}.tree()})
	assert.Len(t, slices.Compact(stages), 3)
	assert.Equal(t, []report.TestGroup{{Folder: ".", Tests: 2}}, p.Inventory)
	assert.Equal(t, map[string]string{"`Keys`": report.Uncovered, "A": report.PartlyCovered, "`Drop`": report.Covered}, coverageByFirstWord(p))
	require.Len(t, p.Gaps, 2)
	assert.Equal(t, []string{"C1", report.GapNoFault, "C2", report.GapNoTest}, []string{p.Gaps[0].Claim, p.Gaps[0].Kind, p.Gaps[1].Claim, p.Gaps[1].Kind})
	require.NotEmpty(t, p.Scenarios)
	assert.Equal(t, "log", p.Scenarios[0].Model.Model)
	facts := map[string]string{}
	for _, aspect := range p.Model {
		for _, fact := range aspect.Facts {
			facts[aspect.Name] = fact.Text
		}
	}
	assert.Equal(t, "`Save` syncs to disk with `f.Sync`", facts["persistence"])
	assert.Equal(t, "`Drop` takes `tenantID`", facts["tenancy"])
	assert.NotContains(t, facts, "replication")
	require.Len(t, p.MissingClaims, 1)
	assert.Contains(t, p.MissingClaims[0].Text, "`os.Rename` being atomic")
}

func TestAProjectsFindingsAreNotNews(t *testing.T) {
	p := plan(t, Request{Project: true, Head: files{"hub/hub.go": riskyHub, "examples/hub.go": riskyHub}.tree()})
	require.Len(t, p.Risks(), 1)
	assert.Equal(t, "hub/hub.go", p.Risks()[0].Evidence[0].File)
	assert.NotContains(t, p.Risks()[0].Title, " now ")
}

func TestABoundaryScenarioSplitsIntoArms(t *testing.T) {
	const code = "package shop\n// Find never returns another tenant's orders.\nfunc Find(tenantID string) {}\nfunc ExportOrders() {}\n"
	for more, arms := range map[string][]string{
		"": nil,
		"func warmCache() {}\nfunc sweepJobs() {}\n": {"S1/api", "S1/export", "S1/cache", "S1/background-job"},
		"func serveMetrics() {}\n":                   {"S1/api", "S1/export", "S1/metrics"},
	} {
		p := plan(t, Request{Project: true, Head: files{"shop.go": code + more}.tree()})
		require.Len(t, p.Scenarios, 1)
		boundary := p.Scenarios[0].Boundary
		require.NotNil(t, boundary)
		assert.Equal(t, []string{"`tenantID`"}, boundary.Keys)
		var ids []string
		for _, arm := range boundary.Arms {
			ids = append(ids, arm.ID)
		}
		assert.Equal(t, arms, ids)
	}
}
