package bot

import (
	"io/fs"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/dtplan-action/internal/textfile"
)

// codeOwnersPaths is where GitHub looks, in its order.
var codeOwnersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// owners returns who owns a file. An issue is worth filing even if that cannot be read.
func owners(tree fs.FS, file string) []string {
	for _, path := range codeOwnersPaths {
		if rules, err := fs.ReadFile(tree, path); err == nil {
			return ownersIn(string(textfile.Decode(rules)), file)
		}
	}
	return nil
}

var ownerRule = regexp.MustCompile(`^\s*((?:\\.|[^\s#\\])(?:\\.|[^\s\\])*)([^#]*)`)

// ownersIn applies the last rule that matches, which may name nobody.
func ownersIn(rules, file string) (found []string) {
	for line := range strings.Lines(rules) {
		if rule := ownerRule.FindStringSubmatch(line); rule != nil && ownerPatternMatches(rule[1], file) {
			found = strings.Fields(rule[2])
		}
	}
	return found
}

// Brackets and braces mean nothing in CODEOWNERS.
var literalBrackets = strings.NewReplacer(`\[`, `\[`, "[", `\[`, "{", `\{`, "}", `\}`)

func ownerPatternMatches(pattern, file string) bool {
	glob, folderOnly := strings.CutSuffix(literalBrackets.Replace(pattern), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	if !folderOnly && doublestar.MatchUnvalidated(glob, file) {
		return true
	}
	// Unlike in .gitignore, "docs/*" stops at the first level.
	return (folderOnly || !strings.HasSuffix(pattern, "/*")) && doublestar.MatchUnvalidated(glob+"/**/*", file)
}
