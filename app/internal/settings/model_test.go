package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAModelNeedsItsInstallationsNamed(t *testing.T) {
	named := func(list string) (Settings, error) {
		return env{"DTPLAN_MODEL": "anthropic/large", "ANTHROPIC_API_KEY": "made-up", "DTPLAN_MODEL_INSTALLATIONS": list}.read()
	}
	for _, list := range []string{"", "acme", "7, all", "0"} {
		_, err := named(list)
		assert.ErrorContains(t, err, "DTPLAN_MODEL_INSTALLATIONS is", list)
	}
	for list, want := range map[string][]bool{"7, 9\r\n": {true, false}, "all": {true, true}} {
		s, err := named(list)
		require.NoError(t, err)
		assert.Equal(t, want, []bool{s.Model.Allows(7), s.Model.Allows(8)})
	}
}
