package syntax

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"
)

// outlineGo parses a file with its functions' bodies cut out. In a large package they are nine tenths of the work.
func outlineGo(ctx context.Context, file *File, src []byte) error {
	blank := *file
	outline, bodies := cutGoBodies(string(src))
	if readGo(file, outline, bodies) == nil && len(bodies) == 0 {
		return nil
	}
	// What looked like a body was none.
	*file = blank
	return parseGo(ctx, file, src)
}

// cutGoBodies empties each body that spans lines, but for its comments and line ends. It returns them by their first line.
func cutGoBodies(src string) (outline []byte, bodies map[int]string) {
	outline, bodies = make([]byte, 0, len(src)/3), map[int]string{}
	// start is the offset of the open body's brace, or 0.
	var depth, start, startLine int
	line, inFunc := 1, false
	for i := 0; i < len(src); {
		piece, comment := goPiece(src[i:])
		if depth == 0 && (i == 0 || src[i-1] == '\n') {
			inFunc = strings.HasPrefix(src[i:], "func ")
		}
		switch piece[0] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if start > 0 && depth == 0 {
			bodies[startLine], start = src[start:i+1], 0
		}
		ends := strings.Count(piece, "\n")
		if start == 0 || comment {
			outline = append(outline, piece...)
		} else {
			outline = append(outline, strings.Repeat("\n", ends)...)
		}
		if inFunc && depth == 1 && start == 0 && strings.HasPrefix(src[i:], "{\n") {
			start, startLine = i, line
		}
		i, line = i+len(piece), line+ends
	}
	return outline, bodies
}

// goPiece returns what src starts with: a comment, a string, a rune, a bracket, a line end, or a run of other code.
func goPiece(src string) (piece string, comment bool) {
	through := func(from int, end string) string {
		if i := strings.Index(src[from:], end); i >= 0 {
			return src[:from+i+len(end)]
		}
		return src
	}
	switch first := src[0]; {
	case strings.HasPrefix(src, "//"):
		return through(2, "\n"), true
	case strings.HasPrefix(src, "/*"):
		return through(2, "*/"), true
	case first == '`':
		return through(1, "`"), false
	case first == '"' || first == '\'':
		i := 1
		for ; i < len(src) && src[i] != first; i++ {
			if src[i] == '\\' {
				i++
			}
		}
		return src[:min(i+1, len(src))], false
	}
	i := 0
	for i < len(src) && !endsGoRun[src[i]] {
		i++
	}
	return src[:max(i, 1)], false
}

var endsGoRun = [256]bool{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '/': true, '`': true, '"': true, '\'': true, '\n': true}

// goWords yields the runs of letters and digits outside comments and strings.
func goWords(src string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := src; rest != ""; {
			n := 0
			for n < len(rest) && inGoWord(rest[n]) {
				n++
			}
			if n > 0 && !yield(rest[:n]) {
				return
			}
			if n == 0 && endsGoRun[rest[0]] {
				piece, _ := goPiece(rest)
				n = len(piece)
			}
			rest = rest[max(n, 1):]
		}
	}
}

func inGoWord(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '_' || b >= utf8.RuneSelf
}

// parseGoBodyLater reads a body that starts on a line. One with a syntax error is empty.
func parseGoBodyLater(file *File, source string, line int) func() *Node {
	return sync.OnceValue(func() *Node {
		positions := token.NewFileSet()
		tree, err := parser.ParseFile(positions, file.Path, "package p; func f() "+source, parser.SkipObjectResolution)
		if err != nil {
			return &Node{Kind: Block, Line: line}
		}
		body := tree.Decls[0].(*ast.FuncDecl).Body
		return goReader{file: file, lines: positions.File(tree.Pos()), offset: line - 1}.block(body.Pos(), body.List)
	})
}
