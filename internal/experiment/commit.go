package experiment

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/git"
)

// Commit is another version of the checkout's files, such as the base.
type Commit struct {
	ID string
	// Objects, if set, is a directory of git objects that has what the clone lacks.
	Objects string
	files   *scratch.Copy
}

// Copy returns a scratch copy with the commit's files in place of the tracked ones. It is made on the first call.
func (c *Commit) Copy(ctx context.Context, lab *Lab, source scratch.Source, gitEnv []string) (_ *scratch.Copy, err error) {
	if c.files != nil {
		return c.files, nil
	}
	// An index of our own leaves the user's alone.
	gitEnv = append(slices.Clip(gitEnv), "GIT_INDEX_FILE="+filepath.Join(lab.Dir, "base.index"))
	if c.Objects != "" {
		gitEnv = append(gitEnv, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+c.Objects)
	}
	source.Tree = filepath.Join(lab.Dir, "base", filepath.Base(source.Root))
	for _, args := range [][]string{{"read-tree", c.ID}, {"checkout-index", "--all", "--force", "--prefix=" + source.Tree + "/"}} {
		if _, err := git.Run(ctx, source.Root, gitEnv, args...); err != nil {
			return nil, err
		}
	}
	c.files, err = lab.Copy(ctx, source)
	return c.files, err
}
