// Package junit reads JUnit XML in the dialects that test runners write, well formed or not.
package junit

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Case is one testcase element.
type Case struct {
	// Report is the name of the testsuites element, and Suite that of the nearest testsuite.
	Report, Suite string
	Class, Name   string
	File          string
	Line          int
	// Properties are the suite's.
	Properties map[string]string
	Time       time.Time
	// Failed is set by a failure or error, and by their flaky and rerun forms. Flaky says that a retry passed.
	Failed, Flaky, Skipped bool
	// Message and Text are those of the first failure. Output joins system-out and system-err.
	Message, Text, Output string
}

var (
	opening = regexp.MustCompile(`^\s*(?:<!--(?s:.*?)-->\s*|<[!?][^>]*>\s*)*<testsuites?[\s>/]`)
	// XML forbids the escape character even as a reference, so writers put it down in several ways.
	colour    = regexp.MustCompile(`(?:\x1b|&#27;|&#x1[bB];|#x1B|\x{FFFD})\[[0-9;]*[A-Za-z]`)
	forbidden = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]|&#(?:x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));`)
)

// Is reports whether text is a JUnit report.
func Is(text string) bool {
	return opening.MatchString(text[:min(len(text), 4096)])
}

// Parse returns a report's cases in order. The text must be UTF-8, whatever it declares.
func Parse(text string) ([]Case, error) {
	decoder := xml.NewDecoder(strings.NewReader(forbidden.ReplaceAllString(colour.ReplaceAllString(text, ""), "")))
	decoder.Strict = false
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var cases []Case
	suites := []Case{{}}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cases, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the JUnit report is cut short or damaged: %w", err)
		}
		suite := suites[len(suites)-1]
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" && len(suites) > 1 {
			suites = suites[:len(suites)-1]
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch start.Name.Local {
		case "testsuites":
			suites[0].Report = attr(start, "name")
		case "testsuite":
			suite.Suite, suite.File, suite.Properties = attr(start, "name"), attr(start, "file"), map[string]string{}
			suite.Time, _ = time.Parse(time.RFC3339, attr(start, "timestamp"))
			suites = append(suites, suite)
		case "property":
			if suite.Properties != nil {
				suite.Properties[attr(start, "name")] = attr(start, "value")
			}
		case "testcase":
			if err := readCase(decoder, start, &suite); err != nil {
				return nil, fmt.Errorf("the JUnit report is cut short or damaged: %w", err)
			}
			cases = append(cases, suite)
		}
	}
}

func readCase(decoder *xml.Decoder, start xml.StartElement, c *Case) error {
	var element struct {
		Children []struct {
			XMLName xml.Name
			Message string `xml:"message,attr"`
			Text    string `xml:",chardata"`
			Stack   string `xml:"stackTrace"`
			Out     string `xml:"system-out"`
			Err     string `xml:"system-err"`
		} `xml:",any"`
	}
	if err := decoder.DecodeElement(&element, &start); err != nil {
		return err
	}
	c.Class, c.Name = attr(start, "classname"), attr(start, "name")
	c.Line, _ = strconv.Atoi(attr(start, "line"))
	if file := attr(start, "file"); file != "" {
		c.File = file
	}
	for _, child := range element.Children {
		switch name := child.XMLName.Local; name {
		case "skipped":
			c.Skipped = true
		case "system-out", "system-err":
			c.Output += child.Text
		case "failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError":
			c.Flaky = c.Flaky || strings.HasPrefix(name, "flaky")
			if !c.Failed {
				c.Failed, c.Message, c.Text = true, child.Message, child.Text+child.Stack
				c.Output += child.Out + child.Err
			}
		}
	}
	return nil
}

func attr(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
