package github

import (
	"fmt"
	"regexp"
	"strings"
)

var shellTemplate = regexp.MustCompile(`^(?:/[\w/]*/)?(?:ba)?sh(?: +[\w+-]+)* +\{0\}$`)

// Shell returns the program and options that a step's "shell" stands for, if that is bash or sh. They take "-c" and a script.
func Shell(shell string) ([]string, error) {
	switch {
	case shell == "bash":
		return []string{"bash", "--noprofile", "--norc", "-eo", "pipefail"}, nil
	case shell == "sh":
		return []string{"sh", "-e"}, nil
	case shellTemplate.MatchString(shell) && !strings.Contains(shell, " -- "):
		return strings.Fields(strings.TrimSuffix(shell, "{0}")), nil
	}
	return nil, fmt.Errorf(`%q is not bash, sh, or one of them with options, as in "bash -e {0}"; with another shell, save the tests' output and use "from"`, shell)
}
