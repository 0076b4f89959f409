package gocmd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

// Listed is a package as "go list" tells of it.
type Listed struct {
	ImportPath, Name, Dir              string
	GoFiles, TestGoFiles, XTestGoFiles []string
	Imports, TestImports, XTestImports []string
	Module                             *struct{ Path, Version, Dir, GoVersion string }
}

const listedFields = "-json=ImportPath,Name,Dir,GoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,Module"

func (p Listed) HasTestFile(wanted func(text []byte) bool) bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(p.Dir, name))
		return wanted(text)
	})
}

// IsNamed also takes the path from the module's root, which is what gotestsum prints.
func (p Listed) IsNamed(name string) bool {
	return p.ImportPath == name || p.Module != nil && p.ImportPath == strings.TrimSuffix(p.Module.Path+"/"+name, "/.")
}

// GoCommand runs the go command and returns its standard output. A failure's error holds what it said.
func (call Invocation) GoCommand(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	ran, err := proc.Run(ctx, proc.Command{Args: append([]string{call.Program}, args...), Dir: call.Dir, Env: call.Env, Stdout: &stdout, Stderr: &stderr, Keep: 1})
	if err == nil && ran.Status != 0 {
		err = errors.New(strings.TrimSpace(stderr.String() + "\n" + stdout.String()))
	}
	return stdout.Bytes(), err
}

func (call Invocation) List(ctx context.Context, args ...string) ([]Listed, error) {
	output, err := call.GoCommand(ctx, slices.Concat([]string{"list", "-e", listedFields}, call.Build, args)...)
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []Listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p Listed
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if p.Dir != "" {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

func AtLeast(have, want string) bool {
	return !version.IsValid(have) || version.Compare(have, want) >= 0
}
