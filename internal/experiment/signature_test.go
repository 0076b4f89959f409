package experiment

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/runner"
)

func TestOtherCount(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"got 3, want 2", "got 1, want 2", true},
		{"got 3, want 2", "got 9, want 2", false},
		{"Not equal:\nexpected: int(2)\nactual  : int32(0)", "Not equal:\nexpected: int(2)\nactual  : int32(5)", true},
		{"between 10 and 21 allowed is 3, but was -11", "between 10 and 6 allowed is 3, but was 4", true},
		{"sent 7 of 9\ngot 3, want 2\nclosed", "got 1, want 2", true},
		{"sent 7 of 9\ngot 3, want 2\nclosed", "got 4, want 2", false},
		{"Expected: 10, actual: 21\nbetween 10 and 21 is 3, but was -11", "between 10 and 6 is 3, but was 4", true},
		{"got 3, want 2", "got 1, want 5", false},
		{"expected one job started, got 2 1", "expected one job started, got 0 0\nexpected both done, got 1 1", true},
		{"polled 2 times", "polled 6 times", false},
		{"got 3, want 2", "sent 1, want 2", false},
		{"at 12:30:45 on 127.0.0.1:80", "at 12:05:45 on 127.0.0.1:80", false},
		{"", "", false},
	} {
		assert.Equal(t, c.want, OtherCount(runner.Failure{Message: c.a}, runner.Failure{Message: c.b}), "%q and %q", c.a, c.b)
	}
}
