package bot

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

var badReports = map[string]string{
	"not JSON":        "### Approved",
	"another schema":  `{"kind": "trace", "schema": 2}`,
	"unknown verdict": `{"kind": "trace", "schema": 1, "results": [{"test": "T", "verdict": "approved"}]}`,
	"unknown cause":   `{"kind": "trace", "schema": 1, "results": [{"test": "T", "verdict": "flaky", "cause": "@all"}]}`,
	"wrong type":      `{"kind": "trace", "schema": 1, "results": {}}`,
	"many results":    `{"kind": "trace", "schema": 1, "results": [` + strings.Repeat(`{"verdict": "flaky"},`, maxResults) + `{"verdict": "flaky"}]}`,
}

func TestAnInvalidArtifactIsLeftOutAndTheOthersKept(t *testing.T) {
	w := newWorld(t, nil)
	run := w.pull.Run("failure")
	for name, text := range badReports {
		run.Upload("dtplan-"+name, files{"trace.json": text})
	}
	run.Upload("dtplan-large", files{"trace.json": strings.Repeat(" ", maxReportSize+1)})
	run.Upload("dtplan-no-zip", nil).Zip = []byte("text")
	run.Upload("dtplan-plan", files{"plan.json": `{"kind": "plan", "schema": 1, "hypotheses": [{"title": "forged"}]}`})
	run.Upload("coverage", files{"trace.json": "not ours"})
	w.upload(run, w.leg("test", run.ID, polluted("TestA")))

	out := w.complete(run)
	assert.Len(t, w.warnings, len(badReports)+2)
	assert.Len(t, out.Trace.Results, 1)
	assert.NotContains(t, w.only(), "forged")
}

func TestPlacesOutsideTheRepositoryAreDropped(t *testing.T) {
	saved, err := parseTrace([]byte(`{"kind": "trace", "schema": 1, "results": [{"verdict": "flaky", "root": {"file": "../../x"}, "related": [{"file": "/etc/x"}]}]}`))
	require.NoError(t, err)
	assert.Nil(t, saved.Results[0].Root)
	assert.Empty(t, saved.Results[0].Related)
}

// The job that uploads and the job that posts may run different releases.
func TestReportOfVersion1StillOpens(t *testing.T) {
	sample, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(t, err)
	saved, err := parseTrace(sample)
	require.NoError(t, err)
	assert.Equal(t, "test (linux)", saved.Job.Name)
	assert.Equal(t, report.CausePolluter, saved.Results[0].Cause)
}

func FuzzReport(f *testing.F) {
	sample, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte(`{"kind": "trace", "schema": 1, "results": [{"verdict": "flaky", "fix": {"verified": true, "evidence": [{}]}, "base": {"outcome": "fails"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if found, _ := parseUpload(data); len(found.traces) > 0 {
			comment := (&Bot{}).traceComment(board{Legs: []Leg{{Head: "h", Claimed: true, Trace: &found.traces[0].Trace}}}, "h")
			assert.Contains(t, comment, "own run reported")
			assert.Less(t, len(comment), maxComment)
		}
	})
}

func FuzzArtifact(f *testing.F) {
	sample, err := os.ReadFile("testdata/trace-1.json")
	require.NoError(f, err)
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: "trace.json", Method: method})
		require.NoError(f, err)
		_, err = entry.Write(sample)
		require.NoError(f, err)
		require.NoError(f, archive.Close())
		f.Add(packed.Bytes())
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		left := runAllowance
		reports, _ := unpackReports(packed, &left)
		assert.LessOrEqual(t, int64(len(reports.traces)), runAllowance.reports-left.reports)
		for _, saved := range reports.traces {
			assert.Equal(t, "trace", saved.Kind)
			assert.Less(t, left.bytes, runAllowance.bytes)
		}
	})
}

func TestValuesAreCountedBeforeTheyAreDecoded(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for name, fields := range map[string]string{
		"numbers as results":    `"results": ` + list("0", 1_000_000),
		"nulls as results":      `"results": ` + list("null", maxResults+1),
		"a key that comes back": `"results": ` + list("{}", maxResults+1) + `, "Results": []`,
		"many short lists":      `"other": ` + list(list("null", maxResults), maxValues/maxResults),
	} {
		_, err := parseUpload([]byte(`{"kind": "trace", "schema": 1, ` + fields + `}`))
		assert.ErrorIs(t, err, textfile.ErrTooLarge, name)
	}
	_, err := parseUpload([]byte(`{"kind": "trace", "schema": 1, "results": ` + list(`{"verdict": "flaky"}`, maxResults) + `}`))
	assert.NoError(t, err)
}

func TestARunsReportsShareOneAllowance(t *testing.T) {
	w := newWorld(t, nil)
	run, many := w.pull.Run("failure"), files{}
	for i := range 100 {
		many[fmt.Sprint(i, ".json")] = `{"kind": "trace", "schema": 1}`
	}
	w.upload(run, w.leg("test", run.ID, polluted("TestA")))
	for i := range 10 {
		run.Upload(fmt.Sprint("dtplan-", i), many)
	}
	w.complete(run)
	assert.Contains(t, w.only(), "TestA")
	require.Len(t, w.warnings, 1)
	assert.Contains(t, w.warnings[0], "a run may have 512 reports")
	assert.Len(t, w.Requests("/zip"), 7)
}

// inflate fills every text under v with characters that neither compress nor stay short when escaped.
func inflate(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.String:
		text := make([]rune, 600)
		for i := range text {
			text[i] = 0x20000 + random.Int32N(0xA000)
		}
		v.SetString(string(text))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		inflate(v.Elem(), random)
	case reflect.Struct:
		for i := range v.NumField() {
			inflate(v.Field(i), random)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		for i := range v.Len() {
			inflate(v.Index(i), random)
		}
	}
}

func TestAReportFitsWhicheverFieldsHoldItsBulk(t *testing.T) {
	t.Parallel()
	var trace, untouched report.Trace
	for _, each := range []*report.Trace{&trace, &untouched} {
		inflate(reflect.ValueOf(each).Elem(), rand.New(rand.NewPCG(5, 6)))
	}
	comment := (&Bot{}).traceComment(board{Legs: []Leg{{Head: "h", Trace: &trace}}}, "h")
	assert.Less(t, len(marker("trace")+comment), maxComment)
	assert.NotContains(t, comment, "```sh", "a command is shown whole or not at all")
	assert.Equal(t, untouched, trace)
}
