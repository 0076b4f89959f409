package trace

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFisher(t *testing.T) {
	assert.InDelta(t, 1.0/252, fisher(tally{5, 5}, tally{0, 5}), 1e-12)
	assert.InDelta(t, 17.0/70, fisher(tally{3, 4}, tally{1, 4}), 1e-12)
	assert.InDelta(t, 1, fisher(tally{0, 9}, tally{4, 9}), 1e-12)
}

func TestMinimizeKeepsExactlyTheCulprits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		items := random.Perm(1 + random.IntN(60))
		culprits := slices.DeleteFunc(slices.Clone(items), func(item int) bool { return item > len(items)%4 })
		has := func(some []int) bool { return len(without(culprits, some...)) == 0 }
		require.Equal(t, culprits, minimize(items, has, func() bool { return false }))
	}
}

func TestEditsMakeThePatchedFile(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(2, 2)), t.TempDir()
	text := func() []string {
		lines := make([]string, 1+random.IntN(12))
		for i := range lines {
			lines[i] = []string{"a\n", "b\n", "c\n", "-- d\n", "@@ e\n", "\n", "f\n", "g\n"}[random.IntN(8)]
		}
		return lines
	}
	for range 300 {
		lines, want := text(), strings.Join(text(), "")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "f"), []byte(strings.Join(lines, "")), 0o600))
		_, edits := describePatch(dir, map[string][]byte{"f": []byte(want)})
		for _, edit := range slices.Backward(edits) {
			lines = slices.Replace(lines, edit.Line-1, edit.EndLine, edit.Text)
		}
		require.Equal(t, want, strings.Join(lines, ""))
	}
}

func FuzzForce(f *testing.F) {
	for _, seed := range []string{"after=TestA/b=c", "delay=5ms@a/b.go:3", "clock=2030-01-02T03:04:05.5Z", "seed=3", "port=80", "race=off"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		c, err := readForce([]string{word})
		if err != nil {
			return
		}
		again, err := readForce(writeForce(c))
		require.NoError(t, err)
		require.Equal(t, writeForce(c), writeForce(again))
	})
}
