package hook

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

type newFile struct {
	path  string
	stack []string
}

var (
	tempDir  = os.TempDir()
	newFiles sync.Map
)

// FileLog hears from package os of each file that is about to be opened, and notes those that do not exist yet.
type FileLog struct{}

// Getenv is of no interest.
func (FileLog) Getenv(string) {}

// Stat is of no interest.
func (FileLog) Stat(string) {}

// Chdir is of no interest.
func (FileLog) Chdir(string) {}

// Open notes a file of the repository or the temporary directory.
func (FileLog) Open(path string) {
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		return
	}
	path, _ = filepath.Abs(path)
	if name := strings.TrimPrefix(path, tempDir+string(filepath.Separator)); name != path {
		if request.Watch || len(request.Reset) > 0 {
			newFiles.Store("$TMPDIR/"+filepath.ToSlash(name), newFile{path, stack().places})
		}
	} else if name := strings.TrimPrefix(filepath.ToSlash(path), request.Root+"/"); name != filepath.ToSlash(path) {
		if _, seen := newFiles.LoadOrStore(name, newFile{path, stack().places}); !seen {
			emit(Event{Kind: EventCreate, Name: name})
		}
	}
}

// createdFiles returns the names of the noted files that exist now.
func createdFiles() map[string]bool {
	names := map[string]bool{}
	newFiles.Range(func(name, file interface{}) bool {
		if _, err := os.Lstat(file.(newFile).path); err == nil {
			names[name.(string)] = true
		}
		return true
	})
	return names
}

func fileNamed(name string) newFile {
	stored, _ := newFiles.Load(name)
	file, _ := stored.(newFile)
	return file
}
