package trace

import (
	"testing"

	"github.com/stretchr/testify/require"
)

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
