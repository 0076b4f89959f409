package runner

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Compose pads a container's name to the width of the longest, and ends it with a bar.
	composePrefix = regexp.MustCompile(`^([A-Za-z][\w.-]*) +\|(?: |$)`)
	numberedName  = regexp.MustCompile(`[-_]\d+$`)
	// These are the prefixes of "kubectl logs --prefix", a step of "docker build" and act.
	otherPrefix = regexp.MustCompile(`^(?:(\[pod/[\w./-]+\])|(#\d+) \d+\.\d+|(\[[^\]/]+/[^\]]+\]) +\|)(?: |$)`)
	// A build that fails prints the last lines of its step again, with their times alone.
	buildReplay = regexp.MustCompile(`^\d+\.\d+(?: |$)`)
)

// sources tells the containers of a log apart, by the prefix of each line.
type sources struct {
	attached        []string
	begun, building bool
}

// split returns the container that wrote a line, or "", and the line as it wrote it.
func (s *sources) split(line string) (container, rest string) {
	first := !s.begun
	s.begun = s.begun || line != ""
	if names, ok := strings.CutPrefix(line, "Attaching to "); ok {
		s.attached = strings.Split(names, ", ")
	}
	if strings.Contains(line, " |") {
		// A table has such lines too, so the name must be one that Compose gives or has announced.
		if match := composePrefix.FindStringSubmatch(line); match != nil {
			if first {
				s.attached = []string{match[1]}
			}
			if numberedName.MatchString(match[1]) || slices.Contains(s.attached, match[1]) {
				return match[1], line[len(match[0]):]
			}
		}
	}
	if strings.HasPrefix(line, "[") || strings.HasPrefix(line, "#") {
		if match := otherPrefix.FindStringSubmatch(line); match != nil {
			s.building = s.building || match[2] != ""
			return match[1] + match[2] + match[3], line[len(match[0]):]
		}
	}
	if s.building && buildReplay.MatchString(line) {
		return "", ""
	}
	return "", line
}
