package junit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const untidy = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!-- made by a tool -->
<testsuite name="s">
  <properties><property name="seed" value="7"/></properties>
  <testcase classname="A" name="same"><failure message="a & b">` + "\x1b[31mred\x1b[0m &#27;[1mbold&#0;" + `</failure></testcase>
  <testcase classname="B" name="same"/>
  <testcase classname="B" name="retried"><flakyFailure message="once"><stackTrace>at x</stackTrace></flakyFailure></testcase>
  <testcase classname="B" name="off"><skipped/></testcase>
</testsuite>`

func TestParseTakesWhatToolsWrite(t *testing.T) {
	require.True(t, Is(untidy))
	cases, err := Parse(untidy)
	require.NoError(t, err)
	seed := map[string]string{"seed": "7"}
	assert.Equal(t, []Case{
		{Suite: "s", Properties: seed, Class: "A", Name: "same", Failed: true, Message: "a & b", Text: "red bold"},
		{Suite: "s", Properties: seed, Class: "B", Name: "same"},
		{Suite: "s", Properties: seed, Class: "B", Name: "retried", Failed: true, Flaky: true, Message: "once", Text: "at x"},
		{Suite: "s", Properties: seed, Class: "B", Name: "off", Skipped: true},
	}, cases)
}

func TestOtherFilesAreNoReports(t *testing.T) {
	assert.False(t, Is(`<?xml version="1.0"?><coverage><testsuite/></coverage>`))
	assert.False(t, Is("a log that quotes <testsuite>"))
	_, err := Parse(untidy[:len(untidy)/2])
	assert.ErrorContains(t, err, "cut short")
}

func FuzzParse(f *testing.F) {
	f.Add(untidy)
	f.Add(`<testsuites name="r"><testsuite><testsuite><testcase><error/></testcase></testsuite></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		cases, _ := Parse(text)
		for _, c := range cases {
			require.True(t, c.Failed || !c.Flaky)
		}
	})
}
