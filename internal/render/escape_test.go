package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUntrustedTextStaysText(t *testing.T) {
	visible := func(s string) string { return strings.ReplaceAll(s, zeroWidthSpace, "·") }
	require.Equal(t, `ask @·name about #·12 &lt;/details&gt; :·:error:·: \[a\](http:·//b)`,
		visible(escape("ask @name about #12\n</details> ::error:: [a](http://b)")))
	require.Equal(t, `\# title`, escape("# title"))
	require.Equal(t, "``` a``b ```", code("a``b"))
	require.Equal(t, "`a \\|\\| b`", cell(code("a || b")))
	require.Equal(t, "````go\n```\n````\n", fence("go", "```\x1b"))
	require.Equal(t, "`a_b` pings @·x", visible(prose("`a_b` pings @x")))
	require.Equal(t, "odd \\` tick", prose("odd ` tick"))
}
