package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/syntax"
)

// In each case "@" marks the line, and «» hold what is inserted.
func TestCodeIsInsertedWhereItRunsWithTheLine(t *testing.T) {
	for file, cases := range map[string][]string{
		"a.go": {
			"package a\n@func f() {\n\t«P; »g()\n}\n",
			"package a\n@const n = 1\n",
			"package a\nfunc f() {\n\t«P; »g(1,\n@\t\t2)\n}\n",
			"package a\nfunc f() {\n\tg()\n@\t// why\n\t«P; »h()\n}\n",
			"package a\nfunc f() {\n\tif a {\n\t\tg()\n@\t} else «{ P; »if b {\n\t\th()\n\t}« }»\n}\n",
			"package a\nfunc f() {\n\tif a {\n\t\tg()\n@\t} else {\n\t\t«P; »h()\n\t}\n}\n",
			"package a\nfunc f() {\n\tselect {\n\tcase <-a:\n@\tcase <-b:\n\t\t«P; »h()\n\t}\n}\n",
			"package a\nfunc f() {\n@\t«P; »go func() {\n\t\tg()\n\t}()\n}\n",
		},
		"a.py": {
			"@def f():\n    \"\"\"Doc.\"\"\"\n    «P; »g()\n",
			"@LIMIT = 3\n",
			"class A:\n@    n = 1\n",
			"def f():\n@    «P\n    »for a in b:\n        g()\n",
			"def f():\n    if a:\n        g()\n@    elif «(P) and False or (»b := c«)»:\n        h()\n",
			"def f():\n    try:\n        g()\n@    except E:\n        «P; »h()\n",
			"def f():\n    match a:\n@        case 1:\n            «P; »h()\n",
		},
		"a.ts": {
			"@const f = (a: number) => «(P, »a + 1«)»;\n",
			"class A {\n@  f() {\n    «P; »g()\n  }\n}\n",
			"function f() {\n  if (a)\n@    «{ P; »return 1;« }»\n  else g();\n}\n",
			"function f() {\n  switch (a) {\n@    case 1:\n      «P; »g();\n  }\n}\n",
		},
		"a.rs": {
			"const fn f() -> u8 {\n@    1\n}\n",
			"fn f() -> u8 {\n    match a {\n@        1 => «{ P; »g()« }»,\n        _ => 2,\n    }\n}\n",
			"fn f() {\n    «P; »#[cfg(unix)]\n@    g();\n}\n",
			"impl A {\n@    fn f() -> u8 {\n        «P; »1\n    }\n}\n",
		},
	} {
		for _, text := range cases {
			before, after, _ := strings.Cut(text, "@")
			var src, want strings.Builder
			for part := range strings.SplitSeq(before+after, "»") {
				kept, inserted, _ := strings.Cut(part, "«")
				src.WriteString(kept)
				want.WriteString(kept + inserted)
			}
			line := 1 + strings.Count(before, "\n")
			got, placed, err := syntax.Insert(t.Context(), file, []byte(src.String()), map[int]string{line: "P"})
			require.NoError(t, err)
			assert.Equal(t, want.String(), string(got))
			assert.Equal(t, strings.Contains(text, "«"), len(placed) == 1, text)
		}
	}
}
