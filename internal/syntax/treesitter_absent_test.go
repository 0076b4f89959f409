//go:build !cgo

package syntax

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWithoutACompilerOtherLanguagesSayWhy(t *testing.T) {
	_, err := Parse(t.Context(), "a.py", []byte("x = 1"))
	require.ErrorContains(t, err, "without a C compiler")
}
