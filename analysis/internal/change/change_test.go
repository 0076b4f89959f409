package change

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// changed lists the functions whose statements differ, as "old>new".
func changed(t *testing.T, file, before, after string) string {
	t.Helper()
	base, head, paths := changetest.Of(file, before, after).Open(t)
	c, err := Compare(t.Context(), base, head, paths, nil)
	require.NoError(t, err)
	require.Empty(t, c.Skipped)
	name := func(s *effect.Summary) string {
		if s == nil {
			return ""
		}
		return s.Func.FullName()
	}
	var names []string
	for _, p := range c.Pairs {
		if len(p.Added)+len(p.Removed) > 0 {
			names = append(names, name(p.Base)+">"+name(p.Head))
		}
	}
	return strings.Join(names, " ")
}

const store = `package store

import (
	"errors"
	"io/ioutil"
	"log"
)

type Store struct{ size, limit int }

func (s *Store) Put(path string, value []byte) error {
	if s.size > s.limit {
		log.Print("full")
		return errors.New("full")
	}
	s.size += len(value)
	s.touch(path)
	return ioutil.WriteFile(path, value, 0o600)
}
`

func TestOnlyBehaviourCounts(t *testing.T) {
	for what, c := range map[string]struct {
		edits []string
		want  string
	}{
		"the text of logs and errors": {[]string{`"full"`, `"no room"`}, ""},
		"a new log line":              {[]string{"s.touch(path)", "s.touch(path)\nlog.Print(path)"}, ""},
		"a local's name":              {[]string{"value", "data"}, ""},
		"a field's name":              {[]string{"limit", "quota"}, ""},
		"a type's name":               {[]string{"Store", "Shelf"}, ""},
		"a method's name":             {[]string{"Put", "Save"}, ""},
		"a mirrored comparison":       {[]string{"s.size > s.limit", "s.limit < s.size"}, ""},
		"a library's new home":        {[]string{"io/ioutil", "os", "ioutil", "os"}, ""},
		"an explicit discard":         {[]string{"s.touch(path)", "_ = s.touch(path)"}, ""},
		"a boundary":                  {[]string{"s.size > s.limit", "s.size >= s.limit"}, "Store.Put>Store.Put"},
		"a lost statement":            {[]string{"s.touch(path)", ""}, "Store.Put>Store.Put"},
		"another field":               {[]string{"s.size +=", "s.limit +="}, "Store.Put>Store.Put"},
		"a rename with an edit":       {[]string{"Put", "Save", "0o600", "0o644"}, "Store.Put>Store.Save"},
		"a new function":              {[]string{"type Store", "func (s *Store) Empty() { s.size = 0 }\n\ntype Store"}, ">Store.Empty"},
	} {
		assert.Equal(t, c.want, changed(t, "store.go", store, strings.NewReplacer(c.edits...).Replace(store)), what)
	}
}

func TestAStatementThatMovesToAHelperIsNotNew(t *testing.T) {
	after := strings.Replace(store, "s.size += len(value)", "s.grow(value)", 1) + "func (s *Store) grow(b []byte) { s.size += len(b) }\n"
	assert.Equal(t, "Store.Put>Store.Put", changed(t, "store.go", store, after), "only the call is")
}

func TestMakingMembersPrivateIsARename(t *testing.T) {
	const reader = "class Reader {\n  conn = null;\n  fail() { this.conn.close(); this.conn = null; }\n  read() { if (!this.conn) this.fail(); }\n}\n"
	assert.Empty(t, changed(t, "reader.js", reader, strings.NewReplacer("conn", "#conn", "fail", "#fail").Replace(reader)))
}

func TestAFileThatDoesNotParseIsSkippedOnBothSides(t *testing.T) {
	base, head, paths := changetest.Of("store.go", "package store\nfunc (", store).Open(t)
	c, err := Compare(t.Context(), base, head, paths, nil)
	require.NoError(t, err)
	assert.Empty(t, c.Pairs)
	require.Len(t, c.Skipped, 1)
	assert.Contains(t, c.Skipped[0].Reason, "before the change")
}

func TestABundleIsNobodysCode(t *testing.T) {
	const function = "function a(b){return b+1};"
	assert.NotEmpty(t, changed(t, "index.js", "", function))
	assert.Empty(t, changed(t, "index.js", "", strings.Repeat(function, 200)))
}
