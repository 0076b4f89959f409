//go:build !linux || !(amd64 || arm64)

package confine

import "errors"

func available() error { return errors.New("that takes Linux, on amd64 or arm64") }

func supervise(_, _ string, _ []string) (int, error) { return 0, available() }
