package catalog

import _ "embed"

var (
	// Task is the template for what a brief asks of a model.
	//
	//go:embed brief/task.md
	Task string

	// Earlier introduces the hypotheses that are kept from an earlier push.
	//
	//go:embed brief/earlier.md
	Earlier string
)
