package pytest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const retriedLog = `=========== test session starts ===========
Using --randomly-seed=7
tests/test_a.py::test_one[a - b] PASSED [ 50%]
tests/test_a.py::TestB::test_two RERUN [100%]
tests/test_a.py::TestB::test_two PASSED [100%]
=========== 2 passed, 1 rerun in 0.02s ===========
`

func TestARetryThatPassesIsASymptom(t *testing.T) {
	symptoms := readLog(retriedLog)
	require.Len(t, symptoms, 1)
	require.Equal(t, "tests/test_a.py::TestB::test_two", symptoms[0].Test)
	require.Equal(t, []string{"tests/test_a.py::test_one[a - b]"}, symptoms[0].Before)
	require.Equal(t, "7", symptoms[0].Seed)
	require.True(t, symptoms[0].Passed)
}

func TestRetriesInASummary(t *testing.T) {
	symptoms := readLog("=== short test summary info ===\nRERUN a.py::test_b\nRERUN a.py::test_c\nFAILED a.py::test_c - no\n")
	require.Len(t, symptoms, 2)
	require.True(t, symptoms[0].Passed)
	require.False(t, symptoms[1].Passed)
}

func TestProgramWords(t *testing.T) {
	for want, commands := range map[int][][]string{
		0: {{"tox"}, {"uv", "run", "pytest"}, {"python", "-m", "tox"}, {"python", "runtests.py", "pytest"}},
		1: {{".venv/bin/pytest", "-m", "slow"}},
		3: {{"python3.12", "-m", "pytest", "-x"}},
		5: {{"python", "-W", "error", "-m", "pytest"}},
	} {
		for _, command := range commands {
			require.Equal(t, want, programWords(command), "%q", command)
		}
	}
}
