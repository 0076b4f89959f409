package chaos

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// document is a plan or postmortem in Markdown or plain text, read by its headings and labels.
type document struct {
	// kind is the title's label, such as "postmortem", and name is the rest of it.
	kind, name string
	fields     map[string]string
	// sections holds the lines under each heading.
	sections map[string][]string
	defaults []string
	tasks    []report.FollowUp
}

var (
	// Each label is the flag of that name, where there is one.
	labelNames = map[string]string{
		"target": "target", "owner": "owner", "dependency": "dependency", "from": "from", "hypothesis": "hypothesis",
		"steady state": "steady-state", "steady state metric": "steady-state", "attack": "attack", "magnitude": "magnitude",
		"abort criteria": "abort-if", "abort if": "abort-if", "abort": "abort-if", "rollback": "rollback", "rollback procedure": "rollback",
		"traffic share": "traffic-share", "duration": "duration-min", "users affected": "users",
		"baseline availability": "baseline-availability", "expected availability": "expected-impact-availability",
		"monthly error budget": "monthly-budget-min", "budget used": "budget", "date": "date", "reached customers": "customers",
		"blast radius": "radius", "follow ups": "follow-ups", "follow up actions": "follow-ups",
		"what is to be learnt": "learn", "pre flight checklist": "checklist", "did the hypothesis hold?": "held", "timeline": "timeline",
	}
	titleLine      = regexp.MustCompile(`(?i)^#*\s*(chaos experiment|postmortem): *(.*)$`)
	headingLine    = regexp.MustCompile(`^(#*)\s*(?:\d+[.)]\s*)?(.*?)\s*#*$`)
	listMark       = regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s+(?:\[([ xX])\]\s+)?`)
	markdownEscape = regexp.MustCompile(`\\([[:punct:]])`)
	colourCode     = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

func labelName(text string) string {
	words := strings.Fields(strings.NewReplacer("-", " ", "_", " ", "*", "", ":", "").Replace(strings.ToLower(text)))
	return labelNames[strings.Join(words, " ")]
}

func readDocument(text string) document {
	d := document{fields: map[string]string{}, sections: map[string][]string{}}
	section := ""
	for raw := range strings.Lines(colourCode.ReplaceAllString(text, "")) {
		line := strings.TrimSpace(raw)
		heading := headingLine.FindStringSubmatch(line)
		switch title := titleLine.FindStringSubmatch(line); {
		case line == "", strings.HasPrefix(line, "```"), strings.HasPrefix(line, "<!--"):
		case title != nil && d.kind == "":
			d.kind, d.name = strings.ToLower(title[1]), unescape(title[2])
		case heading[1] != "", raw[0] == line[0] && labelName(heading[2]) != "":
			section = labelName(heading[2])
		default:
			d.readLine(section, line)
		}
	}
	return d
}

func (d *document) readLine(section, line string) {
	if mark := listMark.FindStringSubmatch(line); mark != nil {
		if line = line[len(mark[0]):]; section == "follow-ups" {
			d.tasks = append(d.tasks, report.FollowUp{Text: unescape(line), Shipped: strings.EqualFold(mark[1], "x")})
			return
		}
	}
	label, value, labelled := strings.Cut(line, ":")
	name := labelName(label)
	if _, seen := d.fields[name]; labelled && name != "" && !seen && section != "timeline" {
		d.fields[name] = strings.TrimLeft(value, "* \t")
		return
	}
	d.sections[section] = append(d.sections[section], line)
}

// value returns what is labelled name, or else what stands under that heading, with its lines joined.
func (d *document) value(name, join string) string {
	text, labelled := d.fields[name]
	if !labelled {
		text = strings.Join(d.sections[name], join)
	}
	text, isDefault := strings.CutSuffix(text, " (default)")
	if isDefault && !slices.Contains(d.defaults, name) {
		d.defaults = append(d.defaults, name)
	}
	return unescape(text)
}

// word returns a value that may be set as code.
func (d *document) word(name string) string { return strings.Trim(d.value(name, " "), "` ") }

// unescape undoes Markdown's escapes outside code spans.
func unescape(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(html.UnescapeString(markdownEscape.ReplaceAllString(parts[i], "$1")), "\u200b", "")
	}
	return strings.TrimSpace(strings.Join(parts, "`"))
}
