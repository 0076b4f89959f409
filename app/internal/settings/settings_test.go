package settings

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

type env map[string]string

func (e env) read() (Settings, error) { return Read(func(name string) string { return e[name] }) }

func TestAKeyIsReadHoweverItWasSaved(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	text := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	pkcs8, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)

	for name, saved := range map[string]string{
		"plain": text, "CR LF and a BOM": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": wide,
		"escaped and quoted": `"` + strings.ReplaceAll(text, "\n", `\n`) + `"`,
		"on one line":        strings.ReplaceAll(text, "\n", " "),
		"indented":           "  " + strings.ReplaceAll(text, "\n", "\n  "),
		"base64":             base64.StdEncoding.EncodeToString([]byte(text)),
		"PKCS 8":             string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8})),
	} {
		file := filepath.Join(t.TempDir(), "key.pem")
		require.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		for variable, value := range (env{"DTPLAN_PRIVATE_KEY_FILE": file, "DTPLAN_PRIVATE_KEY": saved}) {
			if strings.Contains(value, "\x00") {
				continue
			}
			s, err := env{"DTPLAN_APP_ID": "7\r\n", "DTPLAN_WEBHOOK_SECRET": " s \r\n", variable: value}.read()
			require.NoError(t, err, name)
			read, err := s.Credentials.Key()
			require.NoError(t, err)
			assert.True(t, key.Equal(read), name)
			assert.Equal(t, " s ", s.Credentials.WebhookSecret)
		}
	}
}

func TestEveryFaultIsNamedAtOnceWithoutASecret(t *testing.T) {
	_, err := env{
		"DTPLAN_APP_ID": "Iv1.abc", "DTPLAN_PRIVATE_KEY": "hunter2", "DTPLAN_WORKERS": "0", "DTPLAN_PLAN_TIME": "30",
		"DTPLAN_GITHUB_API_URL": "ghe.example.com", "DTPLAN_GITHUB_URL": "https://me:hunter2@ghe.example.com", "DTPLAN_LOG_LEVEL": "loud",
	}.read()
	for _, want := range []string{
		`DTPLAN_APP_ID is "Iv1.abc"`, "DTPLAN_WEBHOOK_SECRET is not set", "DTPLAN_PRIVATE_KEY: not an RSA private key", "from 1 to 256",
		"with its unit", `DTPLAN_GITHUB_API_URL is "ghe.example.com"`, "DTPLAN_GITHUB_URL holds a user", "debug, info",
	} {
		require.ErrorContains(t, err, want)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestThePagesAddressFollowsFromTheAPIs(t *testing.T) {
	for api, web := range map[string]string{
		"": "https://github.com", "https://ghe.example.com/api/v3/": "https://ghe.example.com", "https://api.acme.ghe.com": "https://acme.ghe.com",
	} {
		s, err := env{"DTPLAN_GITHUB_API_URL": api}.read()
		require.NoError(t, err)
		assert.Equal(t, web, s.WebURL)
		assert.Zero(t, s.Credentials)
	}
}

func FuzzKey(f *testing.F) {
	f.Add("-----BEGIN X----- AAAA -----END X-----")
	f.Add("QUJD")
	f.Fuzz(func(t *testing.T, text string) {
		key, err := Credentials{PrivateKey: text}.Key()
		assert.NotEqual(t, key == nil, err == nil)
	})
}
