package source

import (
	"fmt"

	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/textfile"
)

// Some rules compare every function with its neighbours, or every step of a function with the others. These limits keep
// that to seconds, and lie far above what people write by hand.
const (
	mostFunctions = 5000
	mostNodes     = 50_000
)

func checkSize(file *syntax.File) error {
	// No rule looks at these.
	if file.Generated || file.Test {
		return nil
	}
	if len(file.Funcs) > mostFunctions {
		return fmt.Errorf("%w: it has %d functions, and the limit is %d", textfile.ErrTooLarge, len(file.Funcs), mostFunctions)
	}
	for _, f := range file.Funcs {
		if nodes, over := f.LargerThan(mostNodes); over {
			return fmt.Errorf("%w: %s has %d syntax nodes, and the limit is %d", textfile.ErrTooLarge, f.FullName(), nodes, mostNodes)
		}
	}
	return nil
}
