package render

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Links says where a report's files can be seen. With the zero value, places are plain text.
type Links struct {
	// Repository is the web address, as in https://github.com/owner/name.
	Repository string
	// Head and Base are the commits that line numbers refer to.
	Head, Base string
	// Rest is where a comment that had to be cut continues.
	Rest string
}

// place renders file:line at the head commit.
func (l Links) place(file string, line int) string {
	return l.placeAt(l.Head, file, line)
}

func (l Links) placeAt(commit, file string, line int) string {
	suffix, anchor := "", ""
	if line > 0 {
		suffix, anchor = fmt.Sprintf(":%d", line), fmt.Sprintf("#L%d", line)
	}
	if l.Repository == "" || commit == "" {
		return code(file + suffix)
	}
	segments := strings.Split(file, "/")
	for i, segment := range segments {
		// A browser would resolve dot segments, and so leave the repository.
		if segment == ".." {
			return code(file + suffix)
		}
		segments[i] = url.PathEscape(segment)
	}
	return fmt.Sprintf("[%s](%s/blob/%s/%s%s)",
		escape(path.Base(file)+suffix), l.Repository, url.PathEscape(commit), strings.Join(segments, "/"), anchor)
}
