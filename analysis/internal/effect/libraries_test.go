package effect_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/source"
)

// TestLibraryCalls reads files in which a comment "is WORD" names an effect of its line, and "not WORD" one that it lacks.
// The word "held" stands for an effect under a lock.
func TestLibraryCalls(t *testing.T) {
	paths, err := filepath.Glob("testdata/libraries/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			tree := source.Open(t.Context(), fstest.MapFS{name: {Data: text}})
			file, err := tree.File(name)
			require.NoError(t, err)
			require.False(t, file.Partial)
			program, onLine := effect.NewProgram(tree, nil), map[int][]string{}
			for _, function := range file.Funcs {
				for _, e := range program.Of(function).Effects {
					onLine[e.Line()] = append(onLine[e.Line()], string(e.Kind))
					if len(e.Held) > 0 && !e.Is(effect.Return) {
						onLine[e.Line()] = append(onLine[e.Line()], "held")
					}
				}
			}
			require.NotEmpty(t, file.Comments)
			for _, comment := range file.Comments {
				words, got := strings.Fields(comment.Text), onLine[comment.Line]
				for pair := range slices.Chunk(words, 2) {
					require.Contains(t, []string{"is", "not"}, pair[0])
					assert.Equal(t, pair[0] == "is", slices.Contains(got, pair[1]), "%s:%d: want %q in %q", name, comment.Line, pair, got)
				}
			}
		})
	}
}
