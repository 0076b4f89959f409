package diff

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range random.IntN(30) {
			text += []string{"a", "b", "c", "@@", "\\", "-", "\n", "\n", "\n"}[random.IntN(9)]
		}
		return text
	}
	for range 2000 {
		old, updated := text(), text()
		require.Equal(t, updated, Edited(old, Edits(old, updated)), "from %q", old)
	}
}
