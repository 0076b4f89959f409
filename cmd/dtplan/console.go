package main

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/org/dtplan-action/internal/render"
)

// console is what a command knows of its caller.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

func (c *console) style() render.Style {
	return render.Style{Color: isTerminal(c.stdout) && c.getenv("NO_COLOR") == "" && c.getenv("TERM") != "dumb"}
}

// interactive reports whether somebody is there to answer a question.
func (c *console) interactive() bool {
	return isTerminal(c.stdin) && isTerminal(c.stderr)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
