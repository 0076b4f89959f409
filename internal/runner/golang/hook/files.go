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
	runDir   = filepath.Join(os.Getenv("DTPLAN_SCRATCH"), "run")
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
	if !request.Watch && !request.Follow && len(request.Reset) == 0 {
		return
	}
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		return
	}
	path, _ = filepath.Abs(path)
	if name := strings.TrimPrefix(path, tempDir+string(filepath.Separator)); name != path {
		newFiles.Store("$TMPDIR/"+filepath.ToSlash(name), newFile{path, stack().places})
	} else if name := strings.TrimPrefix(filepath.ToSlash(path), request.Root+"/"); name != filepath.ToSlash(path) {
		newFiles.LoadOrStore(name, newFile{path, stack().places})
	}
}

// discard leaves the deleting to dtplan, and takes nothing from where a link leads out of the scratch copy.
func (f newFile) discard() {
	if dir, _ := filepath.EvalSymlinks(filepath.Dir(f.path)); dir == filepath.Dir(f.path) {
		if bin, err := os.MkdirTemp(runDir, ""); err == nil {
			_ = os.Rename(f.path, filepath.Join(bin, filepath.Base(f.path)))
		}
	}
}

// Stopped reports whether dtplan wants no other test started.
func Stopped() bool {
	if !Active() {
		return false
	}
	_, err := os.Lstat(filepath.Join(runDir, "stop"))
	return err == nil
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
