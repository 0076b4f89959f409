package golang

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/hook"
)

// survey lists the files beneath the package's directory, where tests write what they name by a relative path.
func (s *suite) survey() map[string]bool {
	existing := map[string]bool{}
	_ = filepath.WalkDir(s.pkg.Dir, func(file string, entry fs.DirEntry, err error) error {
		read := err == nil && entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules"
		if existing[s.relative(file)] = read; err == nil && entry.IsDir() && !read {
			return fs.SkipDir
		}
		return nil
	})
	return existing
}

// isLitter reports whether a path of the repository is known not to have been there before the runs. A test may
// delete one of the user's files and write it again, which looks no different from inside.
func (s *suite) isLitter(name string) bool {
	for above := name; ; above = path.Dir(above) {
		if read, known := s.existing[above]; known {
			return read && above != name
		}
		if above == path.Dir(above) {
			return false
		}
	}
}

// noteLitter takes note of the files that a run has created. It returns the events without those that would offer
// any other file of the user's to be reset.
func (s *suite) noteLitter(events []hook.Event) []hook.Event {
	for _, event := range events {
		if event.Kind == hook.EventCreate && s.isLitter(event.Name) {
			// Most are files that a test only looked for.
			if _, err := os.Lstat(filepath.Join(s.target.Root, event.Name)); err == nil {
				s.litter[event.Name] = true
			}
		}
	}
	return slices.DeleteFunc(events, func(event hook.Event) bool {
		return event.StateKind == runner.StateFile && !strings.HasPrefix(event.Name, "$TMPDIR/") && !s.isLitter(event.Name)
	})
}

// sweep removes the files that tests are known to leave, so that runs do not sway each other. The run of a repro line
// has no hook, and leaves the same ones.
func (s *suite) sweep() {
	root, err := os.OpenRoot(s.target.Root)
	if err != nil {
		return
	}
	defer root.Close()
	for name := range s.litter {
		for s.isLitter(name) && root.Remove(name) == nil {
			name = path.Dir(name)
		}
	}
}
