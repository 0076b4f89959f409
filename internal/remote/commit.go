package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/filetree"
)

const (
	folderMode    = "040000"
	submoduleMode = "160000"
)

// ErrTooLarge marks a change whose folders cannot be listed within the budget of requests.
var ErrTooLarge = errors.New("the change spans too many folders of a very large repository")

type entry struct {
	mode, sha string
	size      int64
}

func (e entry) folder() bool  { return e.mode == folderMode }
func (e entry) regular() bool { return strings.HasPrefix(e.mode, "100") }

// listing is the answer for one tree: its own entries under ".", and if it is whole, those of every folder below.
type listing struct {
	folders map[string]map[string]entry
	whole   bool
	bytes   int64
}

// commit lists folders as they are needed. The session's lock guards it.
type commit struct {
	*session
	sha     string
	root    *listing
	folders map[string]map[string]entry
	// fetched counts the blobs that were read one by one.
	fetched  int
	unpacked bool
}

func newCommit(s *session, sha string) *commit {
	return &commit{session: s, sha: sha, folders: map[string]map[string]entry{}}
}

func (c *commit) files() fs.FS {
	return filetree.New(func(dir string) ([]filetree.Entry, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		entries, err := c.list(dir)
		var listed []filetree.Entry
		for name, e := range entries {
			if e.folder() || e.regular() {
				listed = append(listed, filetree.Entry{Name: name, Dir: e.folder()})
			}
		}
		return listed, err
	}, func(file string) ([]byte, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.read(file)
	})
}

// list returns a folder's entries. Its parent must have been listed.
func (c *commit) list(dir string) (map[string]entry, error) {
	if entries, known := c.folders[dir]; known {
		return entries, nil
	}
	sha := c.sha
	if dir != "." {
		sha = c.folders[path.Dir(dir)][path.Base(dir)].sha
	}
	found, err := c.listing(sha)
	if err != nil {
		return nil, fmt.Errorf("listing %s of commit %.7s: %w", dir, c.sha, err)
	}
	c.root = cmp.Or(c.root, found)
	for below, entries := range found.folders {
		c.folders[path.Join(dir, below)] = entries
	}
	return c.folders[dir], nil
}

func (s *session) listing(sha string) (*listing, error) {
	key := cacheKey{s.Repo, "tree", sha}
	if cached, ok := s.Cache.get(key).(*listing); ok {
		return cached, nil
	}
	found, weight, err := s.fetchListing(sha, true)
	if err == nil && !found.whole {
		found, weight, err = s.fetchListing(sha, false)
	}
	if err == nil {
		s.Cache.put(key, found, weight)
	}
	return found, err
}

func (s *session) fetchListing(sha string, recursive bool) (found *listing, weight int, err error) {
	found = &listing{folders: map[string]map[string]entry{".": {}}}
	err = s.request(func() error {
		entries, complete, err := s.GitHub.Tree(s.ctx, s.Repo, sha, recursive)
		if err == nil && !complete && !recursive {
			return ErrTooLarge
		}
		found.whole = recursive && complete
		for _, e := range entries {
			if !fs.ValidPath(e.Path) || e.Path == "." {
				continue
			}
			dir := path.Dir(e.Path)
			if found.folders[dir] == nil {
				found.folders[dir] = map[string]entry{}
			}
			found.folders[dir][path.Base(e.Path)] = entry{e.Mode, e.SHA, e.Size}
			found.bytes += e.Size
			weight += len(e.Path) + 200
		}
		return err
	})
	return found, weight, err
}

// differences lists what "git diff-tree -r --name-only --no-renames" does, without submodules.
// A nil commit lacks the folder. Folders with equal ids are not opened.
func differences(before, after *commit, dir string) ([]string, error) {
	sides, names := [2]map[string]entry{}, map[string]entry{}
	for i, side := range []*commit{before, after} {
		if side == nil {
			continue
		}
		entries, err := side.list(dir)
		if errors.Is(err, errBudget) {
			err = ErrTooLarge
		}
		if err != nil {
			return nil, err
		}
		sides[i] = entries
		maps.Copy(names, entries)
	}
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		was, is := sides[0][name], sides[1][name]
		if was == is {
			continue
		}
		if was.leaf() || is.leaf() {
			paths = append(paths, path.Join(dir, name))
		}
		if was.folder() || is.folder() {
			below, err := differences(holding(before, was), holding(after, is), path.Join(dir, name))
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		}
	}
	return paths, nil
}

// leaf reports whether an entry is a file or a link.
func (e entry) leaf() bool { return e.mode != "" && !e.folder() && e.mode != submoduleMode }

func holding(c *commit, e entry) *commit {
	if e.folder() {
		return c
	}
	return nil
}
