package diff

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"
)

const (
	devNull     = "/dev/null"
	longestLine = 8 << 10
)

var (
	indexLine = regexp.MustCompile(`^index ([0-9a-f]+)\.\.([0-9a-f]+)`)
	// diff -N dates a file that is not there to the start of Unix time, in the local zone.
	epochDate = regexp.MustCompile(`\t(1970-01-01|1969-12-31) [^\n]*`)
	otherDate = regexp.MustCompile(`\t[^\n]*`)
	emptyBlob = regexp.MustCompile(`^(0+$|e69de29|473a0f4)`)
)

// readHeader reads git's header lines and the "---" and "+++" pair, either of which may be missing.
// The header is complete if it says what happened to the file without any hunk.
func readHeader(header []string, names string) (file File, complete bool, err error) {
	var before, after string
	if names != "" {
		if before, after, err = readNames(names); err != nil {
			return file, false, err
		}
		file.Old, file.New = plainNames(before, after)
	}
	if len(header) == 0 {
		return file, false, nil
	}
	if name := gitName(strings.TrimPrefix(header[0], "diff --git ")); name != "" {
		file.Old, file.New = name, name
	}
	for _, line := range header[1:] {
		file.readHeaderLine(line)
		complete = complete || strings.HasPrefix(line, "new mode ") || strings.HasPrefix(line, "rename to ") || strings.HasPrefix(line, "copy to ")
	}
	if before == devNull {
		file.Old = ""
	}
	if after == devNull {
		file.New = ""
	}
	if file.name() == "" {
		return file, false, fmt.Errorf("%w: a header names no file; make it again", errCut)
	}
	if file.oldBlob != "" {
		complete = emptyBlob.MatchString(file.oldBlob) && emptyBlob.MatchString(file.newBlob)
	}
	return file, complete || file.binary, nil
}

func (f *File) readHeaderLine(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	direction, name, _ := strings.Cut(rest, " ")
	switch {
	case (verb == "rename" || verb == "copy") && direction == "from":
		f.Old, f.copied = unquote(name), verb == "copy"
		return
	case verb == "rename" || verb == "copy":
		f.New = unquote(name)
		return
	case verb == "Binary" || verb == "GIT":
		f.binary = true
	case verb == "new" && direction == "file":
		f.Old = ""
	case verb == "deleted":
		f.New = ""
	}
	if ids := indexLine.FindStringSubmatch(line); ids != nil {
		f.oldBlob, f.newBlob = ids[1], ids[2]
	}
	f.submodule = f.submodule || strings.HasSuffix(line, " 160000")
}

func readNames(pair string) (before, after string, err error) {
	oldLine, newLine, _ := strings.Cut(pair, "\n")
	// Other tools than diff put text of their own where go-diff insists on a date.
	reader := godiff.NewFileDiffReader(strings.NewReader(otherDate.ReplaceAllString(pair, "")))
	if before, after, _, _, err = reader.ReadFileHeaders(); err != nil {
		return "", "", errors.New(`the "---" and "+++" lines name no file`)
	}
	if epochDate.MatchString(oldLine) && !epochDate.MatchString(newLine) {
		return devNull, "b/" + withoutPrefix(unquote(before), unquote(after)), nil
	}
	if epochDate.MatchString(newLine) && !epochDate.MatchString(oldLine) {
		return "a/" + withoutPrefix(unquote(before), unquote(after)), devNull, nil
	}
	return unquote(before), unquote(after), nil
}

// plainNames reads the names of a diff that git's header does not explain, where x.orig and x are one file.
func plainNames(before, after string) (string, string) {
	switch {
	case before == devNull:
		return "", path.Clean(strings.TrimPrefix(after, "b/"))
	case after == devNull:
		return path.Clean(strings.TrimPrefix(before, "a/")), ""
	}
	name := withoutPrefix(before, after)
	return name, name
}

// withoutPrefix drops the leading folders in which two names of one file differ, such as a/ and b/.
func withoutPrefix(before, after string) string {
	a, b := strings.Split(path.Clean(before), "/"), strings.Split(path.Clean(after), "/")
	shared := 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	if shared == 0 {
		return path.Clean(strings.TrimPrefix(after, "b/"))
	}
	return strings.Join(b[len(b)-shared:], "/")
}

// gitName finds the one file that both halves of a "diff --git" line name. Names may hold spaces and need no quotes.
func gitName(halves string) string {
	if len(halves) > longestLine {
		return ""
	}
	for i := range len(halves) {
		if halves[i] != ' ' {
			continue
		}
		a, b := unquote(halves[:i]), unquote(halves[i+1:])
		if a == b {
			return path.Clean(a)
		}
		_, restA, _ := strings.Cut(a, "/")
		if _, restB, _ := strings.Cut(b, "/"); restA == restB && restA != "" {
			return path.Clean(restA)
		}
	}
	return ""
}

func unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	if plain, err := strconv.Unquote(name); err == nil {
		return plain
	}
	return name
}
