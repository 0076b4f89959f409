// Package retry calls a function until it succeeds. Its tests pass in their own order, and fail in some others.
package retry

var attempts = 3

// SetAttempts sets how often Do calls a function before it gives up.
func SetAttempts(n int) {
	attempts = n
}

// Do calls work until it succeeds, and returns its last error.
func Do(work func() error) (err error) {
	for range attempts {
		if err = work(); err == nil {
			break
		}
	}
	return err
}
