package settings

import (
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/golang-jwt/jwt/v4"

	"github.com/org/dtplan-action/internal/textfile"
)

// Credentials make the server one particular App. /setup stores them as JSON, so the field names stay.
type Credentials struct {
	AppID         int64  `json:"app_id"`
	PrivateKey    string `json:"private_key"`
	WebhookSecret string `json:"webhook_secret"`
}

var pemBlock = regexp.MustCompile(`(-----BEGIN [A-Z ]+-----)([^-]*)(-----END [A-Z ]+-----)`)

// Key parses the private key. It may be PEM, PEM with \n or spaces for its line ends, or PEM in base64: the forms that fit in a variable.
func (c Credentials) Key() (*rsa.PrivateKey, error) {
	text := strings.Trim(c.PrivateKey, " \t\r\n\"'")
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(textfile.Decode(decoded))
	}
	if block := pemBlock.FindStringSubmatch(strings.NewReplacer(`\r`, "", `\n`, "\n").Replace(text)); block != nil {
		text = block[1] + "\n" + strings.Join(strings.Fields(block[2]), "") + "\n" + block[3]
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text))
	if err != nil {
		return nil, errors.New(`not an RSA private key; use the .pem file from "Generate a private key" on the App's settings page`)
	}
	return key, nil
}

func (r *reader) credentials() Credentials {
	id, file := r.text("DTPLAN_APP_ID"), r.text("DTPLAN_PRIVATE_KEY_FILE")
	// Spaces may be part of a secret.
	c := Credentials{PrivateKey: r.text("DTPLAN_PRIVATE_KEY"), WebhookSecret: strings.TrimRight(r.getenv("DTPLAN_WEBHOOK_SECRET"), "\r\n")}
	if id == "" && file == "" && c == (Credentials{}) {
		return c
	}
	missing := func(name string) {
		r.fail("%s is not set; set the App's id, key and webhook secret together, or none of them to register an App at /setup", name)
	}
	var err error
	if c.AppID, err = strconv.ParseInt(id, 10, 64); id == "" {
		missing("DTPLAN_APP_ID")
	} else if err != nil || c.AppID <= 0 {
		r.fail("DTPLAN_APP_ID is %q; give the number shown as App ID on the App's settings page", id)
	}
	if c.WebhookSecret == "" {
		missing("DTPLAN_WEBHOOK_SECRET")
	}
	source := "DTPLAN_PRIVATE_KEY"
	switch {
	case file == "" && c.PrivateKey == "":
		missing("DTPLAN_PRIVATE_KEY_FILE")
		return c
	case file != "" && c.PrivateKey != "":
		r.fail("DTPLAN_PRIVATE_KEY_FILE and DTPLAN_PRIVATE_KEY are both set; keep one")
		return c
	case strings.Contains(file, "PRIVATE KEY") || len(file) > 1000:
		r.fail("DTPLAN_PRIVATE_KEY_FILE holds a key and not a path; put it in DTPLAN_PRIVATE_KEY")
		return c
	case file != "":
		text, err := textfile.ReadFile(file, 1<<20)
		if err != nil {
			r.fail("DTPLAN_PRIVATE_KEY_FILE: %w", err)
			return c
		}
		source, c.PrivateKey = "DTPLAN_PRIVATE_KEY_FILE: "+file, string(text)
	}
	if _, err := c.Key(); err != nil {
		r.fail("%s: %w", source, err)
	}
	return c
}
