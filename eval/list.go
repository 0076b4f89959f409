package main

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

//go:embed lists/*.json
var lists embed.FS

// The labels of a commit. README.md says what each means.
const (
	bug      = "bug"
	harmless = "harmless"
	useful   = "useful"
	noise    = "noise"
	feature  = "feature"
	ordinary = "ordinary"
)

var labels = []string{bug, harmless, useful, noise, feature, ordinary}

// A commit is one entry of a list. It is planned against its first parent.
type commit struct {
	Repo     string `json:"repo"`
	ID       string `json:"commit"`
	Language string `json:"language"`
	Label    string `json:"label"`
	Note     string `json:"note,omitempty"`
	// Fix, Surfaces and Sites describe a bug.
	Fix      string   `json:"fix,omitempty"`
	Surfaces []string `json:"surfaces,omitempty"`
	Sites    []site   `json:"sites,omitempty"`
}

// A site is a function, named without its type.
type site struct {
	File     string `json:"file"`
	Function string `json:"function"`
}

func (c commit) String() string { return fmt.Sprintf("%s %.10s", c.Repo, c.ID) }

// alias names a commit's brief and answer. It tells a reader neither the project nor the label.
func (c commit) alias() string { return digest(c.Repo, c.ID)[:12] }

// digest gives aliases and seeded orders that no release of Go changes.
func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
}

var (
	repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)
	commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

func (c commit) check() error {
	switch {
	case !repoName.MatchString(c.Repo):
		return fmt.Errorf("repo %q is not OWNER/NAME", c.Repo)
	case !commitID.MatchString(c.ID):
		return fmt.Errorf("commit %q is not a full commit id", c.ID)
	case !slices.Contains(labels, c.Label):
		return fmt.Errorf("unknown label %q; choose one of: %s", c.Label, strings.Join(labels, ", "))
	case c.Label == bug && (len(c.Sites) == 0 || len(c.Surfaces) == 0):
		return fmt.Errorf("the bug in %s needs sites and surfaces", c)
	}
	return nil
}

func listNames() []string {
	files, _ := fs.Glob(lists, "lists/*.json")
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".json")
	}
	return files
}

// readLists joins lists. A commit that is in several keeps its first entry.
func readLists(names []string) ([]commit, error) {
	var all []commit
	seen := map[string]bool{}
	for _, name := range names {
		list, err := readList(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, c := range list {
			if !seen[c.ID] {
				seen[c.ID] = true
				all = append(all, c)
			}
		}
	}
	return all, nil
}

func readList(name string) ([]commit, error) {
	text, err := lists.ReadFile("lists/" + name + ".json")
	if strings.HasSuffix(name, ".json") {
		text, err = os.ReadFile(name)
	} else if err != nil {
		return nil, fmt.Errorf("no such list; give a .json file, or one of: %s", strings.Join(listNames(), ", "))
	}
	if err != nil {
		return nil, err
	}
	var list []commit
	if err := decodeStrictly(text, &list); err != nil {
		return nil, err
	}
	for i, c := range list {
		if err := c.check(); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return list, nil
}

func decodeStrictly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

// writeRows writes a JSON array with one element on a line, so that it can be searched and compared by line.
func writeRows[T any](w io.Writer, rows []T) error {
	lines := make([]string, len(rows))
	for i, row := range rows {
		line, err := json.Marshal(row)
		if err != nil {
			return err
		}
		lines[i] = string(line)
	}
	_, err := fmt.Fprintf(w, "[\n%s\n]\n", strings.Join(lines, ",\n"))
	return err
}
