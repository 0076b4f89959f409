package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote makes one word of a POSIX shell line.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join makes a POSIX shell line that runs args.
func Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = Quote(arg)
	}
	return strings.Join(words, " ")
}

// Shell returns the arguments that run a shell line.
func Shell(line string) []string {
	return []string{"sh", "-c", line}
}

// Getenv returns the last value of name in env.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// LookPath finds a program as a shell would that has env and stands in dir.
func LookPath(program, dir string, env []string) (string, error) {
	candidates := []string{program}
	if filepath.Base(program) == program {
		candidates = nil
		for _, entry := range filepath.SplitList(Getenv(env, "PATH")) {
			candidates = append(candidates, filepath.Join(entry, program))
		}
	}
	for _, path := range candidates {
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(dir, path))
		}
		if found, err := exec.LookPath(path); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: %w", program, exec.ErrNotFound)
}
