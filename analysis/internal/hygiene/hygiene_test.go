package hygiene

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect")

func notes(t *testing.T, c *changetest.Change) string {
	var out strings.Builder
	for _, note := range Check(c.Open(t)) {
		require.Equal(t, note.Kind == "deleted-test", note.Base)
		fmt.Fprintf(&out, "%s:%d %s: %s\n", note.File, note.Line, note.Kind, note.Text)
	}
	return out.String()
}

func TestFixtures(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			got := notes(t, c)
			c.Expect(t, got, *update)
			require.Equal(t, got, notes(t, c.SavedOnWindows()))
			require.Empty(t, notes(t, c.Undone()))
			if strings.HasSuffix(c.Name, "-miss") {
				require.Empty(t, got)
				return
			}
			for _, kind := range []string{"skipped-test", "deleted-test", "sleep-as-wait", "retry-plugin", "no-assertion", "unseeded-random", "live-network"} {
				require.Contains(t, got, kind)
			}
		})
	}
}
