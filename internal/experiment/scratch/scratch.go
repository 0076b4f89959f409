// Package scratch gives experiments a copy of a checkout, a home folder and a temporary folder in which tests may do as
// they like. It deletes and overwrites nothing outside the folder that it is given.
//
//	files, err := scratch.New(ctx, dir, scratch.Source{Root: root, Env: env})
//	defer files.Close()
//	err = files.Write("pkg/new_test.go", text)
//	ran, err := proc.Run(ctx, proc.Command{Args: args, Dir: files.Root, Env: files.Env(env)})
//	err = files.Restore()
//	output := files.Back(string(ran.Output))
//
// A Copy is for one goroutine at a time.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Source says what to copy.
type Source struct {
	// Root is the checkout: absolute, and with no link in it.
	Root string
	// Env names the home folder, and is git's environment.
	Env []string
	// Tree, if set, is a folder with another commit's files, which stand in for all that git does not ignore in Root.
	// It must last as long as the copy.
	Tree string
}

// Copy is a checkout, a home folder and a temporary folder that can be put back as they were.
type Copy struct {
	// Dir holds all of it. Root stands for the checkout, under the same name and among the same neighbours.
	Dir, Root string
	// Cache is a folder for build output. Restore leaves it alone, and forks share it.
	Cache string
	// Omitted lists the ignored data of the checkout that is too large to be here, by path from Root.
	Omitted []string

	source Source
	home   string
	top    *node
	// found is what was copied, and undone the leftovers that have been taken out of it.
	found  Before
	undone []Leftover
	lazy   *lazyFiles
	rescue *rescue
	// own holds the files that were put here or kept, and restored is when Restore last began.
	own      map[identity]bool
	restored int64
}

// The folders in Dir. Their names are short because that of a Unix socket must be.
const (
	workDir  = "w"
	homeDir  = "home"
	tempDir  = "tmp"
	cacheDir = "cache"
	savedDir = "saved"
	runDir   = "run"
)

// Folder makes a new folder in which to put the copies of a checkout. Its path is the same each time, unless that is
// taken, since build caches know a package by its path.
func Folder(root string) (string, error) {
	return firstFree(os.TempDir(), fmt.Sprintf("dtplan-%08x-", crc32.ChecksumIEEE([]byte(root))))
}

func firstFree(parent, prefix string) (string, error) {
	for n := 0; ; n++ {
		dir := filepath.Join(parent, prefix+strconv.Itoa(n))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// New makes a copy in a new folder under parent.
func New(ctx context.Context, parent string, source Source) (*Copy, error) {
	c := &Copy{source: source, home: realHome(source.Env), rescue: new(rescue)}
	survey := newSurvey(ctx, source, parent)
	c.found = Before{survey.checkout(), survey.home(c.home)}
	work, inside := survey.surroundings(c.found.checkout.clone())
	c.top = folder(map[string]*node{workDir: work, homeDir: c.found.home.clone(), tempDir: folder(nil), runDir: folder(nil)})
	c.Omitted = survey.omitted
	if err := errors.Join(ctx.Err(), survey.err); err != nil {
		return nil, fmt.Errorf("copying %s: %w", source.Root, err)
	}
	return c, c.create(ctx, parent, filepath.Join(workDir, inside))
}

// Fork makes another copy under parent, as this one is when restored. It must be closed before this one.
func (c *Copy) Fork(ctx context.Context, parent string) (*Copy, error) {
	fork := &Copy{Cache: c.Cache, Omitted: slices.Clone(c.Omitted), source: c.source, home: c.home, top: c.top.clone(), rescue: c.rescue}
	return fork, fork.create(ctx, parent, strings.TrimPrefix(c.Root, c.Dir))
}

func (c *Copy) create(ctx context.Context, parent, root string) (err error) {
	if c.Dir, err = firstFree(parent, "c"); err != nil {
		return err
	}
	if c.Dir, err = filepath.EvalSymlinks(c.Dir); err != nil {
		return err
	}
	c.Root, c.lazy, c.own = filepath.Join(c.Dir, root), new(lazyFiles), map[identity]bool{{}: true}
	if c.Cache == "" {
		c.Cache = filepath.Join(c.Dir, cacheDir)
	}
	if err = errors.Join(os.MkdirAll(c.Cache, 0o700), os.Mkdir(filepath.Join(c.Dir, savedDir), 0o700), c.restore(ctx)); err != nil {
		c.Close()
		return fmt.Errorf("copying %s: %w", c.source.Root, err)
	}
	return nil
}

// Restore undoes all that runs have done to the copy. Its cost is that of listing the files, and of those that changed.
func (c *Copy) Restore() error { return c.restore(context.Background()) }

func (c *Copy) restore(ctx context.Context) error {
	began, err := c.now()
	if err != nil {
		return err
	}
	for name, n := range c.top.children {
		if err := c.put(ctx, filepath.Join(c.Dir, name), n); err != nil {
			return err
		}
	}
	c.restored = began
	return c.lazy.fault()
}

// Keep makes the files as they are now those that Restore goes back to, as after a build or a server's set-up.
// A fork does not get what was kept.
func (c *Copy) Keep() error {
	for name, n := range c.top.children {
		if name == runDir {
			continue
		}
		kept, err := c.keep(filepath.Join(c.Dir, name), n)
		if err != nil {
			return err
		}
		if !kept.gone {
			c.top.children[name] = kept
		}
	}
	return nil
}

// Write sets a file for good, by its path from Root. A file of an installed dependency can be set too: the link that
// leads to it is opened up, and the user's own stays as it is.
func (c *Copy) Write(name string, content []byte) error {
	return c.replace(name, text(string(content)))
}

// WriteAll is Write for several files at the cost of one, and Remove for those whose content is nil.
func (c *Copy) WriteAll(files map[string][]byte) error {
	for name, content := range files {
		n := text(string(content))
		if content == nil {
			n = nil
		}
		if err := c.change(name, n); err != nil {
			return err
		}
	}
	return c.Restore()
}

// Remove takes a file or folder out for good, by its path from Root.
func (c *Copy) Remove(name string) error { return c.replace(name, nil) }

func (c *Copy) replace(name string, n *node) error {
	if err := c.change(name, n); err != nil {
		return err
	}
	return c.Restore()
}

func (c *Copy) change(name string, n *node) error {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return fmt.Errorf("%q is outside the repository", name)
	}
	c.set(filepath.Join(c.Root, name), n)
	return nil
}

func (c *Copy) set(target string, n *node) {
	parts := strings.Split(target[len(c.Dir)+1:], string(filepath.Separator))
	at, path, last := c.top, c.Dir, parts[len(parts)-1]
	for _, part := range parts[:len(parts)-1] {
		path = filepath.Join(path, part)
		if next := at.children[part]; next == nil || !next.mode.IsDir() {
			at.children[part] = unfolded(path)
		}
		at = at.children[part]
		at.passing = false
	}
	if old := at.children[last]; n != nil && old != nil && old.mode.IsRegular() {
		n.mode = old.mode
	}
	if at.children[last] = n; n == nil {
		delete(at.children, last)
	}
}

// Stop asks the run in progress to start no other test. It lasts until Restore. Any goroutine may call it.
func (c *Copy) Stop() { _ = os.WriteFile(filepath.Join(c.Dir, runDir, "stop"), nil, 0o600) }

// Rescued returns the folder that holds the files which tests moved into the copy from elsewhere, or "" if there were
// none. They may be the only ones of their kind, so they outlast the copy.
func (c *Copy) Rescued() string { return c.rescue.dir }

// Close removes the copy.
func (c *Copy) Close() {
	c.lazy.close()
	for name := range c.top.children {
		if c.discard(filepath.Join(c.Dir, name)) != nil {
			return
		}
	}
	RemoveAll(c.Dir)
}

// RemoveAll removes a scratch folder, even where tests have made parts of it read-only. It follows no link.
func RemoveAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
