package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

// Variable tells code that runs inside the tests which folder it may change: the Copy's Dir. In its folder "run", a file
// "stop" asks for no other test to be started, and what is to be deleted is moved there instead, for Restore to judge.
const Variable = "DTPLAN_SCRATCH"

// Path turns each path of the checkout in a text, such as an argument, into the copy's.
func (c *Copy) Path(text string) string { return replacePath(text, c.source.Root, c.Root) }

// Back turns each path of the copy in a text, such as a test's output, into the user's.
func (c *Copy) Back(text string) string {
	text = replacePath(text, c.Root, c.source.Root)
	if c.home != "" {
		text = replacePath(text, filepath.Join(c.Dir, homeDir), c.home)
	}
	return text
}

// ComparesHomes reports whether a failure's message names both the scratch home and the user's, as when a test checks
// $HOME against the system's list of users.
func (c *Copy) ComparesHomes(message string) bool {
	message = replacePath(message, c.source.Root, "")
	rest := replacePath(message, filepath.Join(c.Dir, homeDir), "")
	return c.home != "" && rest != message && replacePath(rest, c.home, "") != rest
}

// replacePath replaces a folder wherever it is the whole of a path, or its start.
func replacePath(text, from, to string) string {
	inName := func(b byte) bool {
		return b == '-' || b == '_' || b == '.' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, from)
		if out.WriteString(before); !found {
			return out.String()
		}
		// A compiler's option, as in -I/path, runs into its path.
		starts := before == "" || !inName(before[len(before)-1]) || len(before) >= 2 && before[len(before)-2] == '-' && (len(before) == 2 || before[len(before)-3] == ' ')
		if starts && (after == "" || !inName(after[0])) {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		text = after
	}
}

// Env returns an environment of the user's as it is for the copy. Toolchains and their caches stay where they are.
func (c *Copy) Env(env []string) []string {
	home, temp := filepath.Join(c.Dir, homeDir), filepath.Join(c.Dir, tempDir)
	var moved []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		// These would have git work on the user's repository.
		if name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE" {
			continue
		}
		if _, own := inside(c.source.Root, value); !own && c.home != "" && c.holds(value) {
			value = replacePath(value, c.home, home)
		} else if !slices.Contains(toolVariables, name) {
			value = c.Path(value)
		}
		moved = append(moved, name+"="+value)
	}
	moved = append(moved, c.caches(env)...)
	if proc.Getenv(env, "USERPROFILE") != "" {
		moved = append(moved, "USERPROFILE="+home, "TMP="+temp, "TEMP="+temp)
	}
	// Python would write its caches into the user's packages, and Go would leave a process that writes into the home.
	return append(moved, "PYTHONDONTWRITEBYTECODE=1", "GO_TELEMETRY_CHILD=2", "HOME="+home, "TMPDIR="+temp, "CARGO_TARGET_DIR="+filepath.Join(c.Cache, "target"), Variable+"="+c.Dir)
}

// caches sets the variables for those folders of toolchains that would otherwise follow the home. Build caches know a
// dependency by its path, so a link is not enough. One that the user does not have yet goes where Restore spares it.
func (c *Copy) caches(env []string) (set []string) {
	builds := cmp.Or(proc.Getenv(env, "LOCALAPPDATA"), proc.Getenv(env, "XDG_CACHE_HOME"), filepath.Join(c.home, ".cache"))
	config := cmp.Or(proc.Getenv(env, "APPDATA"), proc.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(c.home, ".config"))
	if runtime.GOOS == "darwin" {
		builds, config = filepath.Join(c.home, "Library", "Caches"), filepath.Join(c.home, "Library", "Application Support")
	}
	// A variable in the environment would override what "go env -w" has set.
	goEnv := cmp.Or(proc.Getenv(env, "GOENV"), filepath.Join(config, "go", "env"))
	settings, err := os.ReadFile(goEnv)
	if err == nil {
		set = append(set, "GOENV="+goEnv)
	}
	for name, dir := range map[string]string{"GOCACHE": filepath.Join(builds, "go-build"), "GOPATH": filepath.Join(c.home, "go"),
		"CARGO_HOME": filepath.Join(c.home, ".cargo"), "RUSTUP_HOME": filepath.Join(c.home, ".rustup")} {
		if !filepath.IsAbs(dir) || !exists(dir) {
			dir = filepath.Join(c.Cache, filepath.Base(dir))
		}
		if proc.Getenv(env, name) == "" && !strings.Contains("\n"+string(settings), "\n"+name+"=") {
			set = append(set, name+"="+dir)
		}
	}
	return set
}

// holds reports whether the scratch home has its own version of a path in the user's.
func (c *Copy) holds(path string) bool {
	name, ok := inside(c.home, path)
	if !ok || !filepath.IsAbs(path) {
		return false
	}
	at := c.top.children[homeDir]
	for part := range strings.SplitSeq(name, string(filepath.Separator)) {
		if part != "." {
			at = at.children[part]
		}
		if at == nil || at.mode&os.ModeSymlink != 0 {
			return false
		}
	}
	// A program finds its libraries by where it really is.
	return at.mode.IsDir() && at.children["bin"] == nil && filepath.Base(name) != "bin" || !at.mode.IsDir() && at.mode&0o111 == 0
}
