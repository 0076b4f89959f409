package scratch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatATestMovesInOutlastsTheCopy(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "ledger")
	require.NoError(t, os.WriteFile(outside, []byte("only copy"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(root, "own"), nil, 0o600))
	c, err := New(t.Context(), t.TempDir(), Source{Root: root})
	require.NoError(t, err)
	require.NotZero(t, identify(outside), "this file system keeps no time of birth")
	for c.restored <= identify(filepath.Join(c.Root, "own")).born {
		require.NoError(t, c.Restore())
	}

	require.NoError(t, os.Rename(outside, filepath.Join(c.Root, "backup")))
	require.NoError(t, os.Rename(filepath.Join(c.Root, "own"), filepath.Join(c.Root, "moved")))
	require.NoError(t, os.WriteFile(filepath.Join(c.Root, "new"), nil, 0o600))
	c.Close()

	rescued, err := filepath.Glob(filepath.Join(c.Rescued(), "*"))
	require.NoError(t, err)
	require.Len(t, rescued, 1)
	content, err := os.ReadFile(rescued[0])
	require.NoError(t, err)
	require.Equal(t, "only copy", string(content))
}
