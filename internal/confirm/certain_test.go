package confirm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/report"
)

// Each body fails at its line with a "!!".
func TestATestThatCannotPassIsKnownByItsFailingStatement(t *testing.T) {
	frames := map[string]string{
		"a_test.go":  "package a\nfunc TestA(t *testing.T) {\ngot := f()\n%s\n}\n",
		"test_a.py":  "def test_a():\n    got = f()\n    %s\n",
		"a.test.js":  "test('a', () => {\nconst got = f();\n%s\n});\n",
		"tests/a.rs": "#[test]\nfn a() {\nlet got = f();\n%s\n}\n",
	}
	for file, bodies := range map[string]map[string]bool{
		"a_test.go": {
			`!!t.Fatalf("got %d", got)`: true, "if true {\n!!t.Fail()\n}": true, `!!require.Equal(t, 1, 2)`: true, `!!panic("no")`: true,
			"t.Run(\"x\", func(t *testing.T) {\n!!t.Error(got)\n})": true, "g(func() int { return 1 })\n!!t.FailNow()": true,
			"if got != 1 {\n!!t.Fatal()\n}": false, `!!require.Equal(t, 1, got)`: false, `!!require.Error(t, got)`: false, `!!check(t)`: false,
			"if got == 1 {\nreturn\n}\n!!t.Fatal()": false, "defer func() { recover() }()\nf()\n!!t.Fatal()": false, "g(func() {\n!!t.Error()\n})": false,
		},
		"test_a.py": {
			`!!assert False, got`: true, `!!assert 1 == 2`: true, `!!pytest.fail("no")`: true, `!!raise AssertionError(got)`: true, `!!self.assertTrue(False)`: true,
			`!!assert got == 2`: false, `!!assert size() == 2`: false, `!!self.check(1)`: false, `!!self.assertEqual(self.n, 1)`: false,
			"try:\n        f()\n    except E:\n        return\n    !!pytest.fail()": false,
		},
		"a.test.js":  {`!!expect(true).toBe(false);`: true, `!!throw new Error(got);`: true, `!!expect(got).toBe(false);`: false, `!!expect(1).toBe(got);`: false},
		"tests/a.rs": {`!!panic!("{got}");`: true, `!!assert!(false);`: true, `!!assert_eq!(1, 2);`: true, `!!assert_eq!(got, 2);`: false},
	} {
		for body, want := range bodies {
			before, after, _ := strings.Cut(fmt.Sprintf(frames[file], body), "!!")
			assert.Equal(t, want, cannotPass(t.Context(), file, before+after, []report.Place{{File: file, Line: 1 + strings.Count(before, "\n")}}), body)
		}
	}
}

func TestAModelsNameFindsTheRunners(t *testing.T) {
	tests := []string{"TestA", "t/test_a.py::Pool::test_frees[1]", "t/test_a.py::Pool::test_frees[2]", "pool › frees one", "pool › cancel frees one"}
	for name, want := range map[string][]string{
		"TestA": tests[:1], "TestA/two jobs": {"TestA/two_jobs"}, "TestB": nil, "test_frees": tests[1:3], "Pool.test_frees": tests[1:3],
		"test_frees[2]": tests[2:3], "frees one": tests[3:4], "pool > frees one": tests[3:4], "pool cancel frees one": tests[4:],
	} {
		assert.Equal(t, want, named(tests, name), name)
	}
}
