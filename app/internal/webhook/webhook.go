// Package webhook receives GitHub's deliveries. It verifies each, stores it, and only then answers.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/org/dtplan-action/app/internal/observe"
)

const (
	// maxBody is a little over the most that GitHub sends.
	maxBody = 26 << 20
	// A signature can be checked only at the end, so anybody can make the server read. Few may do so past smallBody at once.
	smallBody   = 256 << 10
	largeBodies = 2
	// GitHub gives up after 10 s, and Enterprise Server after 30 s.
	storeTimeout = 30 * time.Second
)

// Result is what became of a delivery.
type Result string

// The results.
const (
	Stored    Result = "stored"
	Repeated  Result = "repeated"
	Ignored   Result = "ignored"
	Malformed Result = "malformed"
	unsigned  Result = "bad-signature"
	tooLarge  Result = "too-large"
	notStored Result = "not-stored"
)

var statuses = map[Result]int{
	Stored: http.StatusAccepted, Repeated: http.StatusOK, Ignored: http.StatusOK, Malformed: http.StatusBadRequest,
	unsigned: http.StatusUnauthorized, tooLarge: http.StatusRequestEntityTooLarge, notStored: http.StatusServiceUnavailable,
}

// Accept stores a verified delivery. An error comes with Malformed, or else means that nothing was stored.
type Accept func(ctx context.Context, guid, event string, payload []byte) (Result, error)

type handler struct {
	secret  []byte
	accept  Accept
	metrics *observe.Metrics
	log     *slog.Logger
	large   chan struct{}
}

// New returns the handler of POST /webhook.
func New(secret string, accept Accept, metrics *observe.Metrics, log *slog.Logger) http.Handler {
	return &handler{[]byte(secret), accept, metrics, log, make(chan struct{}, largeBodies)}
}

var (
	plainName       = regexp.MustCompile(`^[\w.-]{1,100}$`)
	errBadSignature = errors.New("X-Hub-Signature-256 is missing or wrong; the webhook secret must be the same here and on GitHub")
)

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	result, err := h.receive(w, r)
	answer, level, fields := string(result), slog.LevelDebug, []any{"result", result}
	for _, header := range [][2]string{{"delivery", "X-GitHub-Delivery"}, {"event", "X-GitHub-Event"}} {
		fields = append(fields, header[0], plainName.FindString(r.Header.Get(header[1])))
	}
	switch {
	case result == notStored:
		level, fields = slog.LevelError, append(fields, "error", err)
	case err != nil:
		answer, level, fields = err.Error(), slog.LevelWarn, append(fields, "error", err)
	case result == Stored:
		level = slog.LevelInfo
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(statuses[result])
	fmt.Fprintln(w, answer)
	h.metrics.Deliveries.WithLabelValues(string(result)).Inc()
	h.metrics.AckSeconds.Observe(time.Since(start).Seconds())
	h.log.Log(r.Context(), level, "delivery", fields...)
}

func (h *handler) receive(w http.ResponseWriter, r *http.Request) (Result, error) {
	digest, prefixed := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	claimed, err := hex.DecodeString(digest)
	if !prefixed || err != nil || len(claimed) != sha256.Size {
		return unsigned, errBadSignature
	}
	// What was received is stored even if GitHub has stopped waiting.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()

	var body bytes.Buffer
	source := http.MaxBytesReader(w, r.Body, maxBody)
	if _, err = io.CopyN(&body, source, smallBody); err == nil {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-ctx.Done():
			return notStored, errors.New("too many large deliveries at once")
		}
		body.Grow(int(min(max(r.ContentLength, 0), maxBody)))
		_, err = body.ReadFrom(source)
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge, errors.New("the body is over 26 MiB, more than GitHub sends")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return Malformed, fmt.Errorf("reading the body: %w", err)
	}
	mac := hmac.New(sha256.New, h.secret)
	mac.Write(body.Bytes())
	if !hmac.Equal(claimed, mac.Sum(nil)) {
		return unsigned, errBadSignature
	}

	guid := r.Header.Get("X-GitHub-Delivery")
	if !plainName.MatchString(guid) {
		// A relay may drop the header. The body then stands for the delivery.
		guid = fmt.Sprintf("%x", sha256.Sum256(body.Bytes()))
	}
	result, err := h.accept(ctx, guid, r.Header.Get("X-GitHub-Event"), body.Bytes())
	if err != nil && result != Malformed {
		result = notStored
	}
	return result, err
}
