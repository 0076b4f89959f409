// Package catalog holds what dtplan knows as data: rules, the effects of library calls, pitfalls, techniques and oracles.
package catalog

import "embed"

// Files holds the catalog's YAML files.
//
//go:embed *.yaml */*.yaml
var Files embed.FS
