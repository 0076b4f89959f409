package skeleton

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/syntax"
)

// subject is the code under test, and what stands around it.
type subject struct {
	head *source.Tree
	// home is the source file that the test goes with.
	home *syntax.File
	// fn and peer are nil where the finding has none that a test could name.
	fn, peer *syntax.Func
	// file and line are the first evidence, and place spells it for a reader.
	evidenceFile string
	line         int
	place        string
	// files are those whose names the test can use, and tests the test files beside them.
	files, tests []*syntax.File
	// lines holds the home file, once it is needed.
	lines []string
}

// maxFolders bounds the search for source code near a migration or a setting.
const maxFolders = 200

var identifier = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`)

func findSubject(request Request) (*subject, error) {
	s := &subject{head: request.Head, evidenceFile: ".", place: "the changed code"}
	if request.Place.File != "" {
		s.evidenceFile, s.line = request.Place.File, request.Place.Line
		s.place = fmt.Sprintf("%s:%d", path.Base(s.evidenceFile), s.line)
	}
	if request.Func != nil {
		s.home = request.Func.File
	} else if file, err := s.head.File(s.evidenceFile); err == nil {
		s.home = file
	} else {
		s.home = nearestSource(s.head, path.Dir(s.evidenceFile))
	}
	if s.home == nil || dialectOf(s.home.Language) == nil {
		return nil, ErrNoLanguage
	}
	if err := s.readNeighbours(); err != nil {
		return nil, err
	}
	if s.canName(request.Func) {
		s.fn = request.Func
		if s.canName(request.Peer) && request.Peer.FullName() != s.fn.FullName() {
			s.peer = request.Peer
		}
	}
	return s, nil
}

// readNeighbours reads the rest of a Go package. Elsewhere a file is a scope of its own.
func (s *subject) readNeighbours() error {
	s.files = []*syntax.File{s.home}
	if s.home.Language != syntax.Go {
		return nil
	}
	files, err := s.head.Package(path.Dir(s.home.Path), syntax.Go)
	if err != nil {
		return err
	}
	tests, err := s.head.Tests(path.Dir(s.home.Path), syntax.Go)
	apart := func(file *syntax.File) bool {
		constraint := goConstraint(file)
		return file.Path == s.home.Path || file.Package != s.home.Package || constraint != "" && constraint != goConstraint(s.home)
	}
	s.files = append(s.files, slices.DeleteFunc(files, apart)...)
	s.tests = slices.DeleteFunc(tests, apart)
	return err
}

func (s *subject) canName(fn *syntax.Func) bool {
	return fn != nil && identifier.MatchString(fn.Name) && (fn.Owner == "" || identifier.MatchString(fn.Owner)) &&
		slices.ContainsFunc(s.files, func(file *syntax.File) bool { return file.Path == fn.File.Path })
}

// nearestSource looks in dir and below it, then in each folder above and below that.
func nearestSource(head *source.Tree, dir string) *syntax.File {
	seen := map[string]bool{}
	for ; ; dir = path.Dir(dir) {
		for queue := []string{dir}; len(queue) > 0 && len(seen) < maxFolders; queue = queue[1:] {
			if seen[queue[0]] {
				continue
			}
			seen[queue[0]] = true
			file, folders := firstSource(head, queue[0])
			if file != nil {
				return file
			}
			queue = append(queue, folders...)
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

// toolingPath matches scripts and settings that say nothing about the language of the product.
var toolingPath = regexp.MustCompile(`(^|/)([._]|(docs?|scripts?|hack|tools|examples?)/|(setup|conftest|noxfile)\.py$|build\.rs$)|\.(config|d)\.\w+$`)

func firstSource(head *source.Tree, dir string) (first *syntax.File, folders []string) {
	entries, _ := fs.ReadDir(head.FS, dir) // A folder that the change removed has nothing to offer.
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case source.Foreign(name) || toolingPath.MatchString(name):
		case entry.IsDir():
			folders = append(folders, name)
		case dialectOf(syntax.LanguageOf(name)) != nil && !syntax.IsTest(name):
			if file, err := head.File(name); err == nil && file.Constraint == "" {
				return file, nil
			}
		}
	}
	return nil, folders
}

// nameWords starts the test's name: the function, else the type or the file that the finding is in.
func (s *subject) nameWords() []string {
	name := strings.TrimSuffix(path.Base(s.evidenceFile), path.Ext(s.evidenceFile))
	if s.fn != nil {
		name = s.fn.FullName()
	} else if declared := s.typeAtLine(); declared != nil {
		name = declared.Name
	}
	const mostWords = 7
	parts := words(name)
	if len(parts) > mostWords-2 && s.fn != nil {
		parts = words(s.fn.Name)
	}
	if len(parts) == 0 {
		return []string{"change"}
	}
	return parts[:min(len(parts), mostWords)]
}

// typeAtLine returns the type whose declaration holds the evidence, or nil.
func (s *subject) typeAtLine() *syntax.Type {
	for _, declared := range s.home.Types {
		if s.home.Path == s.evidenceFile && declared.Line <= s.line && s.line <= declared.EndLine {
			return declared
		}
	}
	return nil
}

func (s *subject) typeNamed(name string) *syntax.Type {
	for _, file := range s.files {
		for _, declared := range file.Types {
			if declared.Name == name {
				return declared
			}
		}
	}
	return nil
}

// funcs lists the methods of owner or, with no owner, the plain functions.
func (s *subject) funcs(owner string) []*syntax.Func {
	var all []*syntax.Func
	for _, file := range s.files {
		for _, fn := range file.Funcs {
			if fn.Owner == owner && fn.HasBody() && identifier.MatchString(fn.Name) {
				all = append(all, fn)
			}
		}
	}
	return all
}

func (s *subject) funcNamed(owner, name string) *syntax.Func {
	return first(s.funcs(owner), func(fn *syntax.Func) bool { return fn.Name == name })
}

// sibling returns a function of the same owner that fits, trying the finding's own two first.
func (s *subject) sibling(fits func(*syntax.Func) bool) *syntax.Func {
	candidates := []*syntax.Func{s.fn}
	if s.peer != nil && s.peer.Owner == s.fn.Owner {
		candidates = append(candidates, s.peer)
	}
	for _, fn := range s.funcs(s.fn.Owner) {
		if fn.Exported && !fn.Constructor {
			candidates = append(candidates, fn)
		}
	}
	return first(candidates, fits)
}

// usesFiles reports whether the home file works with files of its own, and not through a database or a peer.
func (s *subject) usesFiles() bool {
	for _, fn := range s.home.Funcs {
		for n := range fn.Body().All() {
			if n.Is(syntax.Call) && fileCall.MatchString(n.Kid(0).String()) {
				return true
			}
		}
	}
	return false
}

var fileCall = regexp.MustCompile(`^((os|ioutil)\.(Create|CreateTemp|OpenFile|WriteFile|Rename|fsync|rename|replace)|open)$`)

func first[T any](all []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return nil
}

// above returns the nearest folder, from dir upwards, that holds one of the files.
func (s *subject) above(dir string, files ...string) (string, bool) {
	for ; ; dir = path.Dir(dir) {
		for _, file := range files {
			if s.exists(path.Join(dir, file)) {
				return dir, true
			}
		}
		if dir == path.Dir(dir) {
			return ".", false
		}
	}
}

func (s *subject) exists(file string) bool {
	_, err := fs.Stat(s.head.FS, file)
	return err == nil
}
