package experiment

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFisher(t *testing.T) {
	assert.InDelta(t, 1.0/252, Fisher(Tally{5, 5}, Tally{0, 5}), 1e-12)
	assert.InDelta(t, 17.0/70, Fisher(Tally{3, 4}, Tally{1, 4}), 1e-12)
	assert.InDelta(t, 1, Fisher(Tally{0, 9}, Tally{4, 9}), 1e-12)
}

func TestMinimizeKeepsExactlyTheCulprits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		items := random.Perm(1 + random.IntN(60))
		culprits := slices.DeleteFunc(slices.Clone(items), func(item int) bool { return item > len(items)%4 })
		has := func(some []int) bool {
			return !slices.ContainsFunc(culprits, func(item int) bool { return !slices.Contains(some, item) })
		}
		require.Equal(t, culprits, Minimize(items, has, func() bool { return false }))
	}
}

func TestEditsMakeThePatchedFile(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	text := func() []string {
		lines := make([]string, 1+random.IntN(12))
		for i := range lines {
			lines[i] = []string{"a\n", "b\n", "c\n", "-- d\n", "@@ e\n", "\n", "f\n", "g\n"}[random.IntN(8)]
		}
		return lines
	}
	for range 300 {
		lines, want := text(), strings.Join(text(), "")
		_, edits := DescribePatch(func(string) ([]byte, error) { return []byte(strings.Join(lines, "")), nil }, map[string][]byte{"f": []byte(want)})
		for _, edit := range slices.Backward(edits) {
			lines = slices.Replace(lines, edit.Line-1, edit.EndLine, edit.Text)
		}
		require.Equal(t, want, strings.Join(lines, ""))
	}
}
