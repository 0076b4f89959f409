package observe

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsQuotedInErrorsAreNotLogged(t *testing.T) {
	for text, want := range map[string]string{
		"token ghs_77_" + strings.Repeat("aB-3.", 100) + "x refused": "token [redacted] refused",
		"Bearer eyJhbGc.eyJpc3M.c2ln":                                "Bearer [redacted]",
		"dial postgres://app:hunter2@db/x":                           "dial postgres://app:[redacted]@db/x",
		"GET https://h/log?sig=abc&se=1":                             "GET https://h/log?sig=[redacted]&se=1",
		"POST https://h/app-manifests/c0de/conversions":              "POST https://h/app-manifests/[redacted]/conversions",
		"bad key -----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\nmore\n": "bad key [redacted]",
		"GET https://h:8443/repos/o/r: 502":                          "GET https://h:8443/repos/o/r: 502",
	} {
		var out bytes.Buffer
		NewLog(&out, slog.LevelInfo).Warn(text, "error", errors.New(text))
		var line struct{ Msg, Error string }
		require.NoError(t, json.Unmarshal(out.Bytes(), &line))
		assert.Equal(t, want, line.Msg)
		assert.Equal(t, want, line.Error)
	}
}
