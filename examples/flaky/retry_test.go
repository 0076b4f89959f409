package retry

import (
	"errors"
	"testing"
)

var errBusy = errors.New("busy")

// failing returns work that fails so many times and then succeeds.
func failing(times int) func() error {
	return func() error {
		if times--; times >= 0 {
			return errBusy
		}
		return nil
	}
}

func TestSucceedsAtOnce(t *testing.T) {
	if err := Do(failing(0)); err != nil {
		t.Errorf("got %v, want no error", err)
	}
}

func TestRecovers(t *testing.T) {
	if err := Do(failing(2)); err != nil {
		t.Errorf("got %v, want success on the third attempt", err)
	}
}

func TestGivesUp(t *testing.T) {
	if err := Do(failing(10)); !errors.Is(err, errBusy) {
		t.Errorf("got %v, want %v", err, errBusy)
	}
}

func TestSingleAttempt(t *testing.T) {
	SetAttempts(1)
	if err := Do(failing(1)); err == nil {
		t.Error("got no error, want no second attempt")
	}
}
