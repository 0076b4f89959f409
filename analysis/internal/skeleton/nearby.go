package skeleton

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/vendored"
)

var testFolders = []string{"__tests__", "tests", "test"}

// nearestTest returns the test case file that is closest to the home file, within root, or "".
func (s *subject) nearestTest(root string, isCase *regexp.Regexp) string {
	home := path.Dir(s.home.Path)
	for dir := home; ; dir = path.Dir(dir) {
		if found := s.caseBelow(dir, isCase, 1); found != "" {
			return found
		}
		for _, name := range testFolders {
			for _, folder := range mirrors(path.Join(dir, name), below(dir, home)) {
				if found := s.caseBelow(folder, isCase, 1); found != "" {
					return found
				}
			}
			if found := s.caseBelow(path.Join(dir, name), isCase, maxFolders); found != "" {
				return found
			}
		}
		if dir == root || dir == path.Dir(dir) {
			return ""
		}
	}
}

// mirrors lists the folders under tests that could stand for a source folder, the likeliest first.
func mirrors(tests, source string) []string {
	var all []string
	for rest, more := source, true; more; _, rest, more = strings.Cut(rest, "/") {
		all = append(all, path.Join(tests, rest), path.Join(tests, "unit", rest))
	}
	return append(all, path.Join(tests, "unit"))
}

var notCases = regexp.MustCompile(`^(\.|(__)?(fixtures|mocks|snapshots)|e2e$)`)

// caseBelow looks through at most so many folders, the shallowest first.
func (s *subject) caseBelow(dir string, isCase *regexp.Regexp, most int) string {
	for queue := []string{dir}; len(queue) > 0 && most > 0; queue, most = queue[1:], most-1 {
		entries, _ := fs.ReadDir(s.head.FS, queue[0]) // Most of the folders tried do not exist.
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			if entry.IsDir() && !notCases.MatchString(entry.Name()) && !vendored.Folder(entry.Name()) {
				queue = append(queue, name)
			} else if !entry.IsDir() && isCase.MatchString(name) && !strings.Contains(s.text(name), "AUTO-GENERATED from ") {
				return name
			}
		}
	}
	return ""
}

func inTestFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return slices.Contains(testFolders, part) })
}

// relative spells file from dir, starting with a dot.
func relative(dir, file string) string {
	up := ""
	for dir != "." && !strings.HasPrefix(file, dir+"/") {
		dir, up = path.Dir(dir), up+"../"
	}
	if up == "" {
		up = "./"
	}
	return up + below(dir, file)
}

// textAbove joins the files of these names in dir and in each folder above it, the nearest first.
func (s *subject) textAbove(dir string, names ...string) string {
	var all strings.Builder
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			all.WriteString(s.text(path.Join(dir, name)) + "\n")
		}
		if dir == path.Dir(dir) {
			return all.String()
		}
	}
}
