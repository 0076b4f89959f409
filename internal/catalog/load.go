// Package catalog reads the embedded catalog into typed values.
package catalog

import (
	"bytes"
	"fmt"
	"io/fs"

	"go.yaml.in/yaml/v3"

	files "github.com/org/dtplan-action/catalog"
)

// load joins the lists in the files that match pattern. The files are part of the binary, so a fault in one is a bug.
func load[T any](pattern string) []T {
	names, err := fs.Glob(files.Files, pattern)
	if err != nil || len(names) == 0 {
		panic(fmt.Sprintf("catalog: nothing matches %s: %v", pattern, err))
	}
	var all []T
	for _, name := range names {
		text, err := files.Files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		var entries []T
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		if err := decoder.Decode(&entries); err != nil {
			panic(fmt.Sprintf("catalog/%s: %v", name, err))
		}
		all = append(all, entries...)
	}
	return all
}
