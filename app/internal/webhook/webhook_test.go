package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/app/internal/observe"
)

const secret = "a secret"

func sign(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func post(signature, body string, accept Accept) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("X-Hub-Signature-256", signature)
	New(secret, accept, observe.NewMetrics(nil), slog.New(slog.DiscardHandler)).ServeHTTP(response, request)
	return response
}

func TestOnlyARightlySignedBodyIsAccepted(t *testing.T) {
	refuse := func(context.Context, string, string, []byte) (Result, error) {
		t.Error("an unverified body was passed on")
		return Stored, nil
	}
	right := sign(secret, "{}")
	for _, signature := range []string{"", "sha256=", right[7:], right[:len(right)-2], sign("", "{}"), sign(secret, "{} ")} {
		assert.Equal(t, http.StatusUnauthorized, post(signature, "{}", refuse).Code, signature)
	}
	huge := strings.Repeat(" ", maxBody+1)
	assert.Equal(t, http.StatusRequestEntityTooLarge, post(right, huge, refuse).Code)

	for _, size := range []int{0, smallBody - 1, smallBody, smallBody + 1} {
		body := huge[:size]
		assert.Equal(t, http.StatusAccepted, post(sign(secret, body), body, func(_ context.Context, guid, _ string, payload []byte) (Result, error) {
			assert.Len(t, payload, size)
			assert.NotEmpty(t, guid)
			return Stored, nil
		}).Code)
	}
}

func TestADeliveryThatWasNotStoredIsNotAcknowledged(t *testing.T) {
	response := post(sign(secret, "{}"), "{}", func(context.Context, string, string, []byte) (Result, error) {
		return Repeated, errors.New("db.internal is down")
	})
	assert.Equal(t, http.StatusServiceUnavailable, response.Code)
	assert.NotContains(t, response.Body.String(), "db.internal")
}
