package main

import (
	"errors"
	"fmt"
	"io"
)

const (
	exitNo        = 1
	exitBadInput  = 2
	exitUndecided = 3
	exitInternal  = 4
)

// exitError ends the program with a status, and prints err unless it is nil. Any other error is dtplan's own failure.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.err) }
func (e exitError) Unwrap() error { return e.err }

// badInput marks err, if there is one, as a wrong call or unreadable input.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitBadInput, err}
}

func exitStatus(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	exit := exitError{exitInternal, err}
	errors.As(err, &exit)
	if exit.err != nil {
		fmt.Fprintln(stderr, "dtplan:", secrets().Text(exit.err.Error()))
	}
	return exit.status
}
