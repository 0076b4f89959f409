package cargo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/runner"
)

func TestDemangle(t *testing.T) {
	for symbol, want := range map[string][]string{
		"_ZN4demo5cache7ENTRIES17h0123456789abcdefE":                                                   {"demo", "cache", "ENTRIES"},
		"_RNvNtCs1a2B_4demo5cache7ENTRIES":                                                             {"demo", "cache", "ENTRIES"},
		"_ZN56_$LT$demo..POOL$u20$as$u20$core..ops..deref..Deref$GT$__5deref4LAZY17h0123456789abcdefE": {"demo", "POOL"},
		"environ": nil,
	} {
		require.Equal(t, want, demangle(symbol), symbol)
	}
}

func TestParseKeepsWhatBearsOnTheTests(t *testing.T) {
	c, ok := parse(runner.Call{Args: []string{"cargo", "+stable", "test", "-j", "2", "-p", "core", "--features=a", "net", "--", "--skip", "slow", "--test-threads", "1"}})
	require.True(t, ok)
	require.Equal(t, []string{"cargo", "+stable"}, c.program)
	require.Equal(t, []string{"-p", "core", "--features=a", "--tests"}, c.targets())
	require.Equal(t, []string{"net", "--skip", "slow"}, c.filters)
	require.True(t, c.serial)

	c, _ = parse(runner.Call{Args: []string{"cargo", "nextest", "run", "--profile", "ci", "--lib"}})
	require.Equal(t, []string{"--lib"}, c.targets())
	require.Empty(t, c.filters)
}

func FuzzReadLog(f *testing.F) {
	f.Add("     Running unittests (target/debug/deps/a-0123456789abcdef)\nrunning 1 test\ntest b ... FAILED\n---- b stdout ----\nthread 'b' panicked at 'x', a.rs:1:2\n")
	f.Add("  TRY 1 FAIL [ 0.1s] a::b c\nthread 'c' (7) panicked at a.rs:1:2:\nboom\n Summary 1 tests run: \nerror: x\nerror: could not compile `a`\n")
	f.Fuzz(func(t *testing.T, log string) {
		demangle(log)
		for _, symptom := range readLog(log) {
			require.NotEmpty(t, symptom.Kind)
			require.NotEmpty(t, rerun(symptom))
		}
	})
}
