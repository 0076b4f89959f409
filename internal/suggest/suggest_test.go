package suggest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHint(t *testing.T) {
	choices := []string{"latency", "error"}
	require.Equal(t, `did you mean "latency"?`, Hint("Latnecy", choices))
	require.Equal(t, "choose one of: error, latency", Hint("lag", choices))
}
