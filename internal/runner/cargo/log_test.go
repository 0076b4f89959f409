package cargo

import (
	"strings"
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

func FuzzDemangle(f *testing.F) {
	f.Add("_ZN4demo5cache7ENTRIES17h0123456789abcdefE")
	f.Add("_RNvNtCs1a2B_4demo5cache7ENTRIES")
	f.Fuzz(func(t *testing.T, symbol string) {
		for _, part := range demangle(symbol) {
			require.Contains(t, symbol, part)
		}
	})
}

func FuzzParseCommand(f *testing.F) {
	f.Add("+stable test -p core net -- --skip slow --test-threads")
	f.Add("nextest run --profile ci")
	f.Fuzz(func(t *testing.T, line string) {
		if c, ok := parse(runner.Call{Args: append([]string{"cargo"}, strings.Fields(line)...)}); ok {
			require.Equal(t, "cargo", c.program[0])
			require.NotEmpty(t, c.targets())
		}
	})
}

func TestATargetMayBeNamedAfterItsOutput(t *testing.T) {
	symptoms := readLog(`running 1 test
test a ... FAILED
     Running unittests src/lib.rs (target/debug/deps/first-0123456789abcdef)
running 1 test
test b ... FAILED
     Running tests/second.rs (target/debug/deps/second-0123456789abcdef)
   Doc-tests first
running 0 tests
`)
	require.Len(t, symptoms, 2)
	require.Equal(t, []string{"first", "second"}, []string{symptoms[0].Package, symptoms[1].Package})
}
