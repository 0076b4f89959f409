package scratch

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var workTreeSetting = regexp.MustCompile(`(?mi)^\s*(?:worktree|bare)\s*=.*$`)

// repository returns a git folder with its own references and index, which borrows the user's objects. Tests can then
// ask git about the project, or commit, and change nothing of the user's.
func (s *survey) repository(path string) *node {
	own := pointer(path, "gitdir:", path)
	common := pointer(filepath.Join(own, "commondir"), "", own)
	n := folder(nil)
	take := func(dir string, names ...string) {
		for _, name := range names {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				if child := s.entry(filepath.Join(dir, name), info, nil); child != nil {
					n.children[name] = child
				}
			}
		}
	}
	take(common, "refs", "packed-refs", "reftable", "shallow", "info")
	take(own, "HEAD", "index")
	config, _ := os.ReadFile(filepath.Join(common, "config"))
	n.children["config"] = text(workTreeSetting.ReplaceAllString(string(config), ""))
	n.children["objects"] = folder(map[string]*node{"info": folder(map[string]*node{"alternates": text(filepath.Join(common, "objects") + "\n")})})
	return n
}

// pointer reads a file that holds a path, as a work tree's ".git" does.
func pointer(file, label, otherwise string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return otherwise
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(data), label))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return path
}
