package skeleton

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

func TestGoSkeletonsCompileAmongAwkwardNamesAndTypes(t *testing.T) {
	t.Parallel()
	project := readFixtures(t, "awkward")[0].bug
	head := project.tree(t)
	var taken []string
	for _, name := range []string{"names/names.go", "names/generic.go", "builtins/builtins.go"} {
		file, err := head.File(name)
		require.NoError(t, err)
		for _, fn := range file.Funcs {
			for _, family := range families {
				written, err := Generate(Request{
					Func: fn, Peer: file.Funcs[0], Place: report.Place{File: name, Line: fn.Line},
					Family: family.name, Head: head, Taken: taken,
				})
				require.NoError(t, err)
				project[written.File], taken = written.Source, append(taken, written.File)
			}
		}
	}
	mustRun(t, workspace(t, project), "go", "vet", "./...")
}
