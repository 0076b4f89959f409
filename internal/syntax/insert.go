package syntax

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
)

// site is a statement or an expression inside a function, before which code can be run.
type site struct {
	line, endLine int
	start, end    int
	// before and after are what to write around it, given the code.
	before func(code string) string
	after  string
}

// block is a run of sites. Its lines include a header that has no code of its own, such as a signature or "else".
type block struct {
	from, to int
	sites    []site
}

func asStatement(code string) string { return code + "; " }
func inBraces(code string) string    { return "{ " + code + "; " }

// Insert returns src with code that runs just before each of some lines does, and the lines at which that was
// possible: those inside a function. The code is an expression, or in Go and Rust a statement, of one line. Only in
// Python can line numbers move.
func Insert(ctx context.Context, file string, src []byte, code map[int]string) ([]byte, []int, error) {
	blocks, err := blocksOf(ctx, file, src)
	if err != nil {
		return nil, nil, err
	}
	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	var placed []int
	for _, line := range slices.Sorted(maps.Keys(code)) {
		if s, found := siteOf(blocks, line); found {
			// Where one site ends and the next starts, the end comes first.
			insertions = append(slices.Insert(insertions, 0, insertion{s.end, s.after}), insertion{s.start, s.before(code[line])})
			placed = append(placed, line)
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var out bytes.Buffer
	done := 0
	for _, i := range insertions {
		out.Write(src[done:i.at])
		out.WriteString(i.text)
		done = i.at
	}
	out.Write(src[done:])
	return out.Bytes(), placed, nil
}

// siteOf returns the first site that starts on a line, or else the one that holds or follows it in the innermost block.
func siteOf(blocks []block, line int) (best site, found bool) {
	for _, b := range blocks {
		for _, s := range b.sites {
			if s.line == line && (!found || s.start < best.start) {
				best, found = s, true
			}
		}
	}
	if found {
		return best, true
	}
	for _, b := range slices.Backward(blocks) {
		if b.from > line || line > b.to {
			continue
		}
		for _, s := range b.sites {
			if best, found = s, true; s.endLine >= line {
				break
			}
		}
		break
	}
	return best, found
}
