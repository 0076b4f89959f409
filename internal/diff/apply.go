package diff

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// furthestShift bounds the search for a hunk that has moved.
const furthestShift = 2000

// fit says how surely a file is one side of a patch.
type fit struct {
	// identical means that it has the very id that the diff records.
	identical bool
	shifted   bool
	// matched counts the lines that were compared.
	matched int
}

func (f fit) better(other fit) bool {
	switch {
	case f.identical != other.identical:
		return f.identical
	case f.shifted != other.shifted:
		return other.shifted
	}
	return f.matched > other.matched
}

func (f File) reversed() File {
	f.Old, f.New, f.oldBlob, f.newBlob = f.New, f.Old, f.newBlob, f.oldBlob
	f.hunks = slices.Clone(f.hunks)
	for i := range f.hunks {
		f.hunks[i].old, f.hunks[i].new = f.hunks[i].new, f.hunks[i].old
	}
	return f
}

// apply patches lines. Hunks may have moved, but their context must match.
func (f File) apply(lines []string) (patched []string, how fit, ok bool) {
	done, shift := 0, 0
	for _, h := range f.hunks {
		at, found := locate(lines, h.old.lines, h.old.start+shift, done)
		if !found {
			return nil, how, false
		}
		shift = at - h.old.start
		how.shifted = how.shifted || shift != 0
		how.matched += len(h.old.lines)
		patched = append(append(patched, lines[done:at]...), h.new.lines...)
		done = at + len(h.old.lines)
	}
	patched = append(patched, lines[done:]...)
	return patched, how, f.New != "" || len(patched) == 0
}

func locate(lines, want []string, expected, earliest int) (int, bool) {
	for distance := 0; distance <= furthestShift && (distance == 0 || len(want) > 0); distance++ {
		for _, at := range []int{expected + distance, expected - distance} {
			if at >= earliest && at+len(want) <= len(lines) && slices.EqualFunc(lines[at:at+len(want)], want, sameLine) {
				return at, true
			}
		}
	}
	return 0, false
}

// sameLine overlooks trailing space, which mailers trim, and the byte order mark that a first line has in a diff.
func sameLine(a, b string) bool {
	return a == b || strings.TrimPrefix(strings.TrimRight(a, " \t"), "\ufeff") == strings.TrimPrefix(strings.TrimRight(b, " \t"), "\ufeff")
}

func hasBlobID(content []byte, id string) bool {
	object := append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)
	return id != "" && (strings.HasPrefix(fmt.Sprintf("%x", sha1.Sum(object)), id) || strings.HasPrefix(fmt.Sprintf("%x", sha256.Sum256(object)), id))
}

func joinLines(lines []string) []byte {
	if len(lines) == 0 {
		return []byte{}
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}
