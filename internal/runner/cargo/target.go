package cargo

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// artifact matches what cargo keeps for one build of a package, beneath a profile's folder.
var artifact = regexp.MustCompile(`(?:^|/)(\.fingerprint|build|deps)/(?:lib)?([\w-]+)-[0-9a-f]{16}(\.\w+)?(/|$)`)

// seedTarget gives the copy's own target folder the dependencies that the user has built. In the user's folder, a
// build of the copy would replace their binaries with ones that know only the copy's path.
func (s *suite) seedTarget(ctx context.Context) {
	files := s.target.Files
	to := proc.Getenv(s.target.Env, "CARGO_TARGET_DIR")
	if plugin.Exists(to) {
		return
	}
	var out strings.Builder
	env := slices.DeleteFunc(slices.Clone(s.call.env), func(entry string) bool { return entry == "CARGO_TARGET_DIR="+to })
	args := append(slices.Clone(s.call.program), "metadata", "--no-deps", "--format-version=1", "--offline")
	_, _ = proc.Run(ctx, proc.Command{Args: args, Dir: s.call.dir, Env: env, Stdout: &out, Keep: 1})
	var metadata struct {
		TargetDirectory string `json:"target_directory"`
		Packages        []struct{ Name string }
	}
	if json.Unmarshal([]byte(out.String()), &metadata) != nil {
		return
	}
	members := map[string]bool{}
	for _, p := range metadata.Packages {
		members[strings.ReplaceAll(p.Name, "-", "_")] = true
	}
	from := files.Back(metadata.TargetDirectory)
	_ = fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		match := artifact.FindStringSubmatch(name)
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == "incremental":
			return fs.SkipDir
		case match == nil || !entry.Type().IsRegular() || members[strings.ReplaceAll(match[2], "-", "_")] || match[1] == "deps" && match[3] == "":
		case os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o755) != nil:
		// rustc puts a new library in the place of an old one, and never writes into it.
		case match[1] == "deps" && (match[3] == ".rlib" || match[3] == ".rmeta") && os.Link(filepath.Join(from, name), filepath.Join(to, name)) == nil:
		default:
			// What is missing is built again.
			_ = scratch.CopyFile(filepath.Join(from, name), filepath.Join(to, name))
		}
		return ctx.Err()
	})
}
