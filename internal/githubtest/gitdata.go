package githubtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

// gitObjects holds the trees and blobs of the commits that have been listed.
type gitObjects struct {
	roots map[*Commit]string
	trees map[string][]treeEntry
	blobs map[string]string
}

type treeEntry struct {
	name, mode, kind, sha string
	size                  int
}

func gitDataRoutes(s *Server) {
	const repo, read = "GET /repos/{owner}/{repo}", "contents:read"
	objects := &gitObjects{map[*Commit]string{}, map[string][]treeEntry{}, map[string]string{}}
	s.route(repo+"/git/trees/{sha}", read, objects.serveTree)
	s.route(repo+"/git/blobs/{sha}", read, objects.serveBlob)
	s.route(repo+"/tarball/{ref}", read, serveTarball)
}

// store adds the tree that holds files, and returns its id. A blob's id is git's own; a tree's is only as unique.
func (o *gitObjects) store(files map[string]string) string {
	var entries []treeEntry
	folders := map[string]map[string]string{}
	for name, text := range files {
		if folder, rest, nested := strings.Cut(name, "/"); nested {
			if folders[folder] == nil {
				folders[folder] = map[string]string{}
			}
			folders[folder][rest] = text
			continue
		}
		sha := fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)))
		o.blobs[sha] = text
		entries = append(entries, treeEntry{name, "100644", "blob", sha, len(text)})
	}
	for name, inside := range folders {
		entries = append(entries, treeEntry{name, "040000", "tree", o.store(inside), 0})
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	sha := fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, entries)))
	o.trees[sha] = entries
	return sha
}

func (o *gitObjects) list(sha, prefix string, recursive bool) []Object {
	views := []Object{}
	for _, e := range o.trees[sha] {
		views = append(views, Object{"path": prefix + e.name, "mode": e.mode, "type": e.kind, "sha": e.sha, "size": e.size})
		if recursive && e.kind == "tree" {
			views = append(views, o.list(e.sha, prefix+e.name+"/", true)...)
		}
	}
	return views
}

func (o *gitObjects) serveTree(c *call) {
	sha := c.PathValue("sha")
	if commit := c.Repo.resolve(sha); commit != nil {
		if o.roots[commit] == "" {
			o.roots[commit] = o.store(commit.Files)
		}
		sha = o.roots[commit]
	}
	if _, known := o.trees[sha]; !known {
		c.NotFound()
		return
	}
	recursive := c.FormValue("recursive") != ""
	entries := o.list(sha, "", recursive)
	truncated := recursive && c.Repo.TreeLimit > 0 && len(entries) > c.Repo.TreeLimit
	if truncated {
		entries = entries[:c.Repo.TreeLimit]
	}
	c.JSON(http.StatusOK, Object{"sha": sha, "tree": entries, "truncated": truncated})
}

func (o *gitObjects) serveBlob(c *call) {
	switch text, known := o.blobs[c.PathValue("sha")]; {
	case !known:
		c.NotFound()
	case strings.Contains(c.Header.Get("Accept"), "raw"):
		_, _ = c.W.Write([]byte(text))
	default:
		c.JSON(http.StatusOK, Object{"encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text)), "size": len(text)})
	}
}

// serveTarball honours export-ignore and export-subst in the root's .gitattributes, as git archive does.
func serveTarball(c *call) {
	commit := c.Repo.resolve(c.PathValue("ref"))
	if commit == nil {
		c.NotFound()
		return
	}
	// Writing to a buffer cannot fail.
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	_ = archive.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header", PAXRecords: map[string]string{"comment": commit.SHA}})
	root := strings.ReplaceAll(c.Repo.FullName, "/", "-") + "-" + commit.SHA[:7] + "/"
	for _, name := range slices.Sorted(maps.Keys(commit.Files)) {
		text := commit.Files[name]
		if commit.hasAttribute(name, "export-ignore") {
			continue
		}
		if commit.hasAttribute(name, "export-subst") {
			text = strings.ReplaceAll(text, "$Format:%H$", commit.SHA)
		}
		_ = archive.WriteHeader(&tar.Header{Name: root + name, Mode: 0o664, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), zipped.Close()
	c.Redirect(packed.Bytes())
}

func (c *Commit) hasAttribute(file, attribute string) bool {
	for line := range strings.Lines(c.Files[".gitattributes"]) {
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(fields[1:], attribute) {
			if match, _ := path.Match(fields[0], path.Base(file)); match {
				return true
			}
		}
	}
	return false
}
