package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
)

const (
	poolPromise = "A `Pool` runs at most `size` jobs at the same time."
	poolCode    = `import redis

class Pool:
    def admit(self, job):
        return self.store.incr("running") <= self.size

    def release(self, job):
        self.store.decr("running")
`
	serialPoolTest = "def test_admit():\n    assert Pool().admit(1)\n"
)

var (
	beforePool = files{"README.md": "# Jobs\n", "jobs/pool.py": "import redis\n", "pyproject.toml": "[project]\ndependencies = [\"redis>=5\"]\n"}
	addedPool  = files{"README.md": "# Jobs\n\n" + poolPromise + "\n", "jobs/pool.py": poolCode}
)

func promised(p *report.Plan) []report.Hypothesis {
	return slices.DeleteFunc(slices.Clone(p.Hypotheses), func(h report.Hypothesis) bool { return h.Rule != report.NewPromise })
}

func TestANewPromiseIsQuotedAndTested(t *testing.T) {
	p := plan(t, request(beforePool, addedPool))
	all := promised(p)
	require.Len(t, all, 2)
	assert.Equal(t, all[:1], p.Risks())
	assert.Equal(t, report.Claim{ID: "C1", Category: "safety", Text: poolPromise, Origin: "document", Source: report.Place{File: "README.md", Line: 3}, Added: true}, p.Claims[0])
	assert.Equal(t, []string{"limit-overrun", "Pool.admit", "leaked-slot", "Pool.release"},
		[]string{all[0].Pitfall, all[0].Evidence[0].Function, all[1].Pitfall, all[1].Evidence[0].Function})
	for _, h := range all {
		at := slices.IndexFunc(p.Scenarios, func(s report.Scenario) bool { return slices.Contains(s.Hypotheses, h.ID) })
		require.GreaterOrEqual(t, at, 0, h.ID)
		assert.Contains(t, p.Scenarios[at].Oracle, poolPromise)
		assert.Contains(t, p.Scenarios[at].Skeleton, "# Promise: "+poolPromise)
	}
	assert.Contains(t, p.Scenarios[0].Faults, "its own connection to Redis")
	assert.Contains(t, p.Environment[0], "A real Redis")
}

func TestAPromiseIsWorthACommentOnlyIfNewAndUntested(t *testing.T) {
	rewrapped := files{"README.md": "# Jobs\n\n" + strings.Replace(poolPromise, " jobs", "\njobs", 1) + "\n"}
	for name, c := range map[string]struct {
		base, edits      files
		planned, comment bool
	}{
		"a serial test":      {nil, files{"tests/test_pool.py": serialPoolTest}, true, true},
		"a test with thread": {nil, files{"tests/test_pool.py": serialPoolTest + "    Thread(target=other).start()\n"}, true, false},
		"a test not read":    {nil, files{"tests/pool.feature": "Given a pool\n"}, true, false},
		"only wrapped anew":  {rewrapped, nil, false, false},
		"about older code":   {files{"jobs/pool.py": poolCode}, files{"jobs/other.py": "def other():\n    pass\n"}, false, false},
		"silenced":           {nil, files{"jobs/pool.py": strings.ReplaceAll(poolCode, "    def ", "    # dtplan:ignore new-promise one process\n    def ")}, false, false},
		"disabled":           {files{config.Path: "disable: [new-promise]"}, nil, false, false},
		"names no code":      {nil, files{"README.md": "At most eight jobs run at the same time.\n"}, true, true},
	} {
		p := plan(t, request(beforePool.with(c.base), addedPool.with(c.edits)))
		assert.Equal(t, c.planned, len(promised(p)) > 0, name)
		assert.Equal(t, c.comment, !p.Quiet, name)
	}
}

func TestAnExampleIsSpokenForOnlyByItsOwnReadme(t *testing.T) {
	for readme, want := range map[string]int{"README.md": 0, "examples/README.md": 2} {
		assert.Len(t, promised(plan(t, request(files{}, files{readme: poolPromise, "examples/pool.py": poolCode}))), want, readme)
	}
}

func TestAFindingThatBreaksANewPromiseIsOneHypothesis(t *testing.T) {
	const promise = "`Publish` never blocks on a slow consumer."
	p := plan(t, request(project, risk.with(files{"README.md": promise})))
	require.Len(t, p.Hypotheses, 1)
	assert.Equal(t, "send-under-lock", p.Hypotheses[0].Rule)
	assert.True(t, p.Claims[0].Added)
	assert.Contains(t, p.Scenarios[0].Oracle, promise)
}

func TestKeysOutlastAPushThatMovesTheCode(t *testing.T) {
	keys := func(padding string) (all []string) {
		edits := files{"README.md": padding + addedPool["README.md"], "jobs/pool.py": padding + poolCode, "hub/hub.go": padding + riskyHub}
		for _, h := range plan(t, request(beforePool.with(files{"hub/hub.go": safeHub}), edits)).Risks() {
			assert.Equal(t, report.OriginRule, h.Origin)
			all = append(all, h.Key)
		}
		return all
	}
	first := keys("")
	require.Len(t, first, 2)
	assert.NotEqual(t, first[0], first[1])
	assert.Equal(t, first, keys("\n\n\n"))
}

func TestEveryClaimOfAProjectHasAHypothesis(t *testing.T) {
	p := plan(t, Request{Project: true, Head: beforePool.with(addedPool).with(files{
		"docs/design.md":     "Results are delivered in order.\n",
		"tests/test_pool.py": "def test_release_is_idempotent():\n    assert Pool().release(1) is None\n",
		"jobs/job.py":        "@total_ordering\nclass Job:\n    pass\n",
	}).tree()})
	require.Len(t, p.Claims, 3)
	for _, c := range p.Claims {
		assert.True(t, slices.ContainsFunc(p.Hypotheses, func(h report.Hypothesis) bool { return slices.Contains(h.Claims, c.ID) }), c.Text)
	}
	assert.True(t, p.Quiet)
}

func TestManifestsNameTheStoresOfTheProductOnly(t *testing.T) {
	for name, text := range map[string]string{
		"go.mod":         "module a\n\nrequire (\n\tgithub.com/jackc/pgx/v5 v5.1.0\n\tgithub.com/redis/go-redis/v9 v9.0.0 // indirect\n)\n",
		"package.json":   `{"dependencies": {"pg": "8"}, "devDependencies": {"redis": "4"}}`,
		"pyproject.toml": "[project]\ndependencies = [\"psycopg[binary]>=3\"]\n[dependency-groups]\ndev = [\"redis\"]\n",
		"Cargo.toml":     "[dependencies]\ntokio-postgres = \"0.7\"\n[dev-dependencies]\nredis = \"1\"\n",
		"build.gradle":   "implementation 'org.postgresql:postgresql:42'\ntestImplementation 'redis.clients:jedis:5'\n",
	} {
		p := plan(t, request(project.with(files{name: text}), risk))
		if assert.Len(t, p.Systems, 1, name) {
			assert.Equal(t, []string{"PostgreSQL", name}, []string{p.Systems[0].Name, p.Systems[0].Source.File})
		}
	}
}

func TestAQuietPlanSaysWhatItLookedAt(t *testing.T) {
	p := plan(t, request(project, files{"hub/hub.go": strings.Replace(safeHub, "out <- message", `out <- message + "."`, 1), "deploy.sh": "exit 1\n"}))
	assert.True(t, p.Quiet)
	assert.Equal(t, 1, p.FunctionCount)
	assert.Contains(t, p.Surfaces, report.Surface{Name: "concurrency", FunctionCount: 1, Functions: []report.Evidence{{File: "hub/hub.go", Line: 16, Function: "Hub.Publish"}}})
	assert.Equal(t, []report.Skipped{{File: "deploy.sh", Reason: "dtplan does not read .sh files"}}, p.Unread)
}
