package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

// A folder of the home is taken if it has at most mostInFolder entries at any depth, until mostInHome are taken.
const mostInFolder, mostInHome = 200, 2_000

// tools lists the toolchains and download caches of a home folder. They are linked: without them nothing builds.
var tools = strings.Fields(`go sdk .cargo .rustup .pyenv .conda .mamba miniconda3 anaconda3 miniforge3 .virtualenvs .rye .pixi
	.npm .nvm .volta .fnm .bun .yarn .pnpm-store .node-gyp .asdf .sdkman .m2 .gradle .goenv .gvm .nodenv .nix-profile
	.config/go .local/bin .local/lib .local/pipx .local/share/uv .local/share/mise .local/share/pnpm .local/share/fnm
	.local/share/virtualenvs .local/share/hatch .local/share/pipx .local/share/kubebuilder-envtest
	.cache/go-build .cache/pip .cache/uv .cache/pypoetry .cache/node .cache/yarn .cache/pnpm .cache/sccache .cache/ccache
	.cache/ms-playwright .cache/puppeteer .cache/Cypress .cache/huggingface .cache/torch .docker/cli-plugins
	Library/Caches Library/Python`)

// shared lists the folders in which many programs each have their own.
var shared = []string{".config", ".cache", ".local", ".local/share", ".local/state", ".docker", ".kube", "Library"}

// personal lists folders that no test has business in, and that macOS asks the user about.
var personal = []string{"Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures", "AppData", ".Trash"}

// toolVariables name folders of toolchains and caches, which some pipelines keep in the checkout.
var toolVariables = []string{"GOPATH", "GOCACHE", "GOMODCACHE", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache"}

func (s *survey) isToolFolder(path string) bool {
	return slices.ContainsFunc(toolVariables, func(name string) bool { return proc.Getenv(s.Env, name) == path })
}

func realHome(env []string) string {
	return cmp.Or(proc.Getenv(env, "HOME"), proc.Getenv(env, "USERPROFILE"))
}

func (s *survey) home(dir string) *node {
	room := mostInHome
	if dir == "" {
		return folder(nil)
	}
	return s.homeFolder(dir, "", &room)
}

func (s *survey) homeFolder(home, within string, room *int) *node {
	n := folder(nil)
	entries, _ := os.ReadDir(filepath.Join(home, within))
	// Settings matter more than what lies in folders.
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(a.Type()&os.ModeDir, b.Type()&os.ModeDir) })
	for _, entry := range entries {
		name := filepath.ToSlash(filepath.Join(within, entry.Name()))
		path, left := filepath.Join(home, name), min(*room, mostInFolder)
		switch taken := left; {
		case slices.Contains(tools, name):
			n.children[entry.Name()] = link(path)
		case slices.Contains(shared, name):
			n.children[entry.Name()] = s.homeFolder(home, name, room)
		case slices.Contains(personal, name) || within == "Library":
		default:
			if child := s.small(path, &left); child != nil && left >= 0 {
				n.children[entry.Name()], *room = child, *room-taken+left
			}
		}
	}
	return n
}

// small surveys an entry of the home, through any link, and stops once there is no room.
func (s *survey) small(path string, room *int) *node {
	info, err := os.Stat(path)
	switch *room--; {
	case err != nil || *room < 0 || path == s.parent || path == s.Root:
		return nil
	case info.Mode().IsRegular():
		return private(path, info)
	case !info.IsDir():
		return link(path)
	}
	n := folder(nil)
	n.mode = info.Mode() | 0o700
	entries, _ := os.ReadDir(path)
	for i := 0; i < len(entries) && *room >= 0; i++ {
		if child := s.small(filepath.Join(path, entries[i].Name()), room); child != nil {
			n.children[entries[i].Name()] = child
		}
	}
	return n
}
