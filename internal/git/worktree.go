package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/filetree"
)

// errBare marks a request for the work tree of a repository that has none.
var errBare = errors.New("this repository has no work tree")

// WorkTree returns the regular files that git tracks or would add, as they are on disk. Those that a sparse checkout
// leaves off the disk are as the index has them.
func (r *Repo) WorkTree(ctx context.Context) (fs.FS, error) {
	if r.Root == "" {
		return nil, errBare
	}
	return r.unignored(ctx)
}

// Unignored is Folder without the files that git would ignore if the folder were a repository.
func Unignored(ctx context.Context, root string) (fs.FS, error) {
	empty, err := os.MkdirTemp("", "dtplan-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	r := &Repo{Root: root, dir: root}
	if _, err := r.output(ctx, "init", "--quiet", "--bare", "--template=", empty); err != nil {
		return nil, err
	}
	return r.unignored(ctx, "--git-dir="+empty, "--work-tree=.")
}

func (r *Repo) unignored(ctx context.Context, options ...string) (fs.FS, error) {
	out, err := r.output(ctx, append(options, "ls-files", "-z", "--cached", "--others", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, file := range splitZero(out) {
		// A trailing slash marks a repository inside this one.
		for name := file; name != "." && !known[name] && !strings.HasSuffix(file, "/"); name = path.Dir(name) {
			known[name] = true
		}
	}
	sparse, err := r.sparseFiles(ctx, options...)
	if err != nil {
		return nil, err
	}
	return diskTree(r.Root, func(name string) bool { return known[name] }, sparse), nil
}

// sparseFiles returns the regular files of the index that git does not expect on disk.
func (r *Repo) sparseFiles(ctx context.Context, options ...string) (fs.FS, error) {
	out, err := r.output(ctx, append(options, "ls-files", "-z", "-t", "--stage")...)
	if err != nil {
		return nil, err
	}
	ids := map[string]string{}
	for _, line := range splitZero(out) {
		header, name, _ := strings.Cut(line, "\t")
		// The header holds a tag, the mode, the id and the stage.
		if fields := strings.Fields(header); len(fields) == 4 && fields[0] == "S" && strings.HasPrefix(fields[1], "100") {
			ids[name] = fields[2]
		}
	}
	return filetree.FromPaths(slices.Collect(maps.Keys(ids)), func(file string) ([]byte, error) {
		objects, err := r.objectReader(ctx)
		if err != nil {
			return nil, err
		}
		_, content, err := objects.read(ids[file])
		return content, err
	}), nil
}

// Folder returns the regular files under a folder that is in no repository.
func Folder(root string) fs.FS {
	return diskTree(root, func(name string) bool { return path.Base(name) != ".git" }, filetree.Empty())
}

// diskTree holds the files under root that keep accepts, and those of fallback that the disk lacks.
func diskTree(root string, keep func(name string) bool, fallback fs.FS) fs.FS {
	list := func(dir string) ([]filetree.Entry, error) {
		found, err := os.ReadDir(filepath.Join(root, dir))
		if more, absent := fs.ReadDir(fallback, dir); absent == nil && (err == nil || errors.Is(err, fs.ErrNotExist) && dir != ".") {
			found, err = append(found, more...), nil
		}
		var entries []filetree.Entry
		listed := map[string]bool{}
		for _, entry := range found {
			if (entry.IsDir() || entry.Type().IsRegular()) && keep(path.Join(dir, entry.Name())) && !listed[entry.Name()] {
				listed[entry.Name()] = true
				entries = append(entries, filetree.Entry{Name: entry.Name(), Dir: entry.IsDir()})
			}
		}
		return entries, withoutPath(err)
	}
	return filetree.New(list, func(name string) ([]byte, error) {
		file := filepath.Join(root, name)
		if info, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
			content, err := fs.ReadFile(fallback, name)
			return content, withoutPath(err)
		} else if err == nil && info.Size() > sizeLimit {
			return nil, errTooLarge
		}
		content, err := os.ReadFile(file)
		return content, withoutPath(err)
	})
}

// withoutPath keeps this machine's folders out of plans.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// ChangedInWorkTree lists the paths that differ between a commit and the work tree, untracked files included.
func (r *Repo) ChangedInWorkTree(ctx context.Context, base string) ([]string, error) {
	if r.Root == "" {
		return nil, errBare
	}
	diff := r.command(ctx, "diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=all", "--end-of-options", base, "--")
	diff.Env = append(diff.Env, r.noFilters(ctx)...)
	changed, err := output(ctx, diff)
	if err != nil {
		return nil, err
	}
	untracked, err := r.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	paths := slices.DeleteFunc(splitZero(changed+"\x00"+untracked), func(name string) bool { return !fs.ValidPath(name) })
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// noFilters returns the environment that blanks every filter, since git has no flag that turns them off.
func (r *Repo) noFilters(ctx context.Context) []string {
	// This fails when there is no filter.
	out, _ := r.output(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|smudge|process|required)$`)
	count := 0
	// Settings that the caller passes the same way, such as safe.directory, must stay.
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &count)
	var env []string
	for _, key := range splitZero(out) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}
