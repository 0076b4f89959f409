// Package experiment holds what the engines that run tests share: scratch copies, the tests' environment, failure
// signatures, statistics, shrinking and patches.
package experiment

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/report"
)

// Lab is the temporary folder of one request, with the scratch copies in it.
type Lab struct {
	Dir    string
	copies []*scratch.Copy
}

// NewLab makes the folder for the checkout at root.
func NewLab(root string) (*Lab, error) {
	dir, err := scratch.Folder(root)
	return &Lab{Dir: dir}, err
}

// Copy makes a scratch copy that lasts until Close.
func (l *Lab) Copy(ctx context.Context, source scratch.Source) (*scratch.Copy, error) {
	files, err := scratch.New(ctx, l.Dir, source)
	if err != nil {
		return nil, err
	}
	l.Adopt(files)
	return files, nil
}

// Adopt has Close close a copy that was forked from an earlier one.
func (l *Lab) Adopt(files *scratch.Copy) { l.copies = append(l.copies, files) }

// Back spells the paths in a text as they are in the user's checkout.
func (l *Lab) Back(text string) string {
	for _, files := range l.copies {
		text = files.Back(text)
	}
	return text
}

// Close removes everything but the files that tests moved in from elsewhere. The notes say where those are.
func (l *Lab) Close() (notes []string) {
	var rescued []string
	clean := true
	for _, files := range slices.Backward(l.copies) {
		files.Close()
		if _, err := os.Lstat(files.Dir); err == nil {
			rescued, clean = append(rescued, files.Dir), false
		}
		rescued = append(rescued, files.Rescued())
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(rescued))) {
		if dir != "" {
			notes = append(notes, fmt.Sprintf("A test moved files from elsewhere into the scratch copy, and did not move them back. They are in %s.", report.Code(dir)))
		}
	}
	if clean {
		scratch.RemoveAll(l.Dir)
	}
	return notes
}

// Root returns the root of the repository that holds dir, or dir itself outside any.
func Root(dir string) string {
	for root := dir; ; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root
		}
		if root == filepath.Dir(root) {
			return dir
		}
	}
}
