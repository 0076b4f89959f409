package hook

import "embed"

// Source holds this package's files. This one is left out of test binaries.
//
//go:embed *.go
var Source embed.FS
