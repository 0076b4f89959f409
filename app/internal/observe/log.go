package observe

import (
	"io"
	"log"
	"log/slog"
	"regexp"
)

// Nothing logs a secret on purpose. This catches those that a library's error quotes.
// Installation tokens are some 500 characters long and hold dots.
var secret = regexp.MustCompile(`(?s)\b(?:gh[opsur]|github_pat)_[\w.-]{16,}|\beyJ[\w-]+\.[\w-]+\.[\w-]+` +
	`|-----BEGIN [A-Z ]*PRIVATE KEY-----.*|(://[^/:@\s]*:)[^@\s]+(@)|((?:token|password|signature|sig)=|/app-manifests/)[^&/\s"]+`)

// Redact removes whatever looks like a token, key or password.
func Redact(text string) string {
	return secret.ReplaceAllString(text, "${1}${3}[redacted]${2}")
}

// Plain adapts a logger for a library that writes plain lines of trouble.
func Plain(to *slog.Logger) *log.Logger { return slog.NewLogLogger(to.Handler(), slog.LevelWarn) }

// NewLog returns a logger that writes one JSON object a line.
func NewLog(to io.Writer, level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		switch value := attr.Value.Any().(type) {
		case error:
			return slog.String(attr.Key, Redact(value.Error()))
		case string:
			return slog.String(attr.Key, Redact(value))
		}
		return attr
	}}))
}
