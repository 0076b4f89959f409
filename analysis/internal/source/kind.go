package source

import (
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/vendored"
)

// Kind says what a file is to its project.
type Kind uint8

// The kinds.
const (
	// Product is what the project ships.
	Product Kind = iota
	// Test is a file that its language's test runner picks up.
	Test
	// Support serves the tests: mocks, helpers, fixtures, and suites that are kept as ordinary code.
	Support
	// Example shows, measures or builds the product: examples, documentation, benchmarks and scripts.
	Example
	// Vendored is other people's code, or test data. No plan is about it.
	Vendored
	// Generated is written by a tool, as its name shows. syntax.File.Generated goes by a file's header.
	Generated
)

var (
	exampleFolders = strings.Fields("example examples sample samples demo demos doc docs website script scripts tool tools hack " +
		"bench benches benchmark benchmarks playground .github")
	supportFolders = strings.Fields("test tests testing e2e integration mock mocks fake fakes fixture fixtures fuzz")
	generatedEnds  = strings.Fields(".pb.go .pb.gw.go _pb2.py _pb2_grpc.py _pb.js _pb.ts .gen.go _gen.go .generated.ts .min.js")
	// notTests holds the English words that end in "test", as opposed to Go's httptest and the like.
	notTests = strings.Fields("latest greatest fastest shortest smartest contest attest protest")
)

// KindOf classifies a file by its path. A folder's path ends in a slash.
func KindOf(file string) Kind {
	dir, name := path.Split(file)
	folders := strings.Split(dir, "/")
	switch {
	case slices.ContainsFunc(folders, vendored.Folder):
		return Vendored
	case syntax.IsTest(file):
		return Test
	case slices.ContainsFunc(generatedEnds, func(end string) bool { return strings.HasSuffix(name, end) }):
		return Generated
	}
	for i, folder := range folders {
		// Below a Java source root, the folders spell a package's name, such as com.example.tools.
		if folder == "java" && i > 0 && folders[i-1] == "main" {
			break
		}
		if kind := folderKind(folder); kind != Product {
			return kind
		}
	}
	return nameKind(name)
}

// Foreign reports whether a path is Vendored.
func Foreign(file string) bool { return KindOf(file) == Vendored }

func folderKind(folder string) Kind {
	words := phrase.Words(folder)
	if len(words) == 0 {
		return Product
	}
	whole, last := strings.ToLower(strings.Trim(folder, "_")), words[len(words)-1]
	switch {
	case slices.Contains(exampleFolders, whole), last == "examples", last == "example", last == "benchmarks":
		return Example
	case slices.Contains(supportFolders, whole), slices.ContainsFunc(words, namesTests):
		return Support
	}
	return Product
}

// namesTests reports whether a word is such as "test", "testutil" or "rafttest".
func namesTests(word string) bool {
	if slices.Contains(notTests, word) {
		return false
	}
	return strings.HasPrefix(word, "test") || strings.HasSuffix(word, "test") || strings.HasSuffix(word, "tests")
}

func nameKind(name string) Kind {
	words := phrase.Words(strings.TrimSuffix(name, path.Ext(name)))
	if len(words) == 0 {
		return Product
	}
	for _, word := range []string{words[0], words[len(words)-1]} {
		switch word {
		case "test", "tests", "testing", "testutil", "testutils", "mock", "mocks", "fake":
			return Support
		case "example", "bench", "benchmark":
			return Example
		}
	}
	// As in settings.sample.yaml.
	if strings.Contains(name, ".sample") {
		return Example
	}
	return Product
}
