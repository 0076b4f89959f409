package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

const token = "made0up1Zq8Lm2Xv7Rt4Kp9Wn3Hs6Bd5"

func TestOutput(t *testing.T) {
	s := New([]string{"SHOP_TOKEN=" + token + "\n", `PGPASSWORD=tall\Ladder"77`, "MAIL_PASS=walnut", "REGION_NOTE=somewhere up north",
		"DATABASE_URL=postgres://app:p%40ss-w0rd-9@db/shop", `CLOUD_CREDENTIALS={"type": "service_account", "private_key": "Qw3Er5Ty7Ui9Op1As2Df"}`})
	s.AddMasks([]byte("2026-01-01T00:00:00Z ::add-mask::first%25half99%0Asecond-half-77\r\n"))
	for text, want := range map[string]string{
		"got " + token + ".":                             "got [$SHOP_TOKEN].",
		"assert 'made0up1Zq8L...Kp9Wn3Hs6Bd5' == 'x'":    "assert '[$SHOP_TOKEN]...[$SHOP_TOKEN]' == 'x'",
		"assert 'made0...":                               "assert '[$SHOP_TOKEN]...",
		"'made[23 chars]s6Bd5' != 'x'":                   "'[$SHOP_TOKEN][23 chars][$SHOP_TOKEN]' != 'x'",
		"made0up1Zq8Lm2Xv7Rt4Kp9Wn3Hs6\n  Bd5 ends":      "[$SHOP_TOKEN] ends",
		`'tall\\Ladder"77'`:                              `'[$PGPASSWORD]'`,
		"login walnut refused in ./walnut/walnut.go":     "login [$MAIL_PASS] refused in ./walnut/walnut.go",
		"it is somewhere up north":                       "it is [$REGION_NOTE]",
		"password p@ss-w0rd-9 refused by postgres://db":  "password [redacted] refused by postgres://db",
		"service_account key Qw3Er5Ty7Ui9Op1As2Df":       "service_account key [redacted]",
		"first%half99, second-half-77":                   "[redacted], [redacted]",
		"dial amqp://app:un@known@mq/x":                  "dial amqp://app:[redacted]@mq/x",
		"GET /x?page=2&access_token=unknown&key=user-1":  "GET /x?page=2&access_token=[redacted]&key=user-1",
		`{"client_secret": "unknown123", "id": "a1b2c"}`: `{"client_secret": "[redacted]", "id": "a1b2c"}`,
		"Authorization: Basic dW5rbm93bg==":              "Authorization: Basic [redacted]",
		"ghp_" + strings.Repeat("aB3", 12) + " refused":  "[redacted] refused",
		"-----BEGIN EC " + "PRIVATE KEY-----\nMHcC\nAQ":  "[redacted]",
	} {
		assert.Equal(t, want, s.Output(text))
		assert.Equal(t, want, s.Output(want), "hidden twice")
	}
}

func TestEveryWayToPrintASecret(t *testing.T) {
	inJSON := func(v string) string { b, _ := json.Marshal(v); return string(b) }
	ways := map[string]func(string) string{
		"quoted": strconv.Quote, "ASCII": strconv.QuoteToASCII, "JSON": inJSON, "query": url.QueryEscape, "path": url.PathEscape,
		"HTML": html.EscapeString, "shell": proc.Quote, "upper case": strings.ToUpper,
		"JSON twice": func(v string) string { return inJSON(inJSON(v)) },
		"hex":        func(v string) string { return hex.EncodeToString([]byte(v)) },
		"bytes":      func(v string) string { return fmt.Sprintf("%d", []byte(v)) },
		"Go bytes":   func(v string) string { return fmt.Sprintf("%#v", []byte(v))[6:] },
		"base64":     func(v string) string { return base64.URLEncoding.EncodeToString([]byte(v)) },
		"basic":      func(v string) string { return base64.StdEncoding.EncodeToString([]byte("u:" + v)) },
		"shortened":  func(v string) string { return v[:13] + "..." + v[len(v)-13:] },
	}
	const alphabet = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\"'<&/+=@ !`
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		value := []byte("k7")
		for range 28 + random.IntN(20) {
			value = append(value, alphabet[random.IntN(len(alphabet))])
		}
		s := New([]string{"API_KEY=" + string(value) + "z"})
		for name, way := range ways {
			hidden := s.Output("got: " + way(string(value)+"z") + " (want none)")
			left, framed := strings.CutPrefix(hidden, "got: ")
			left, ended := strings.CutSuffix(left, " (want none)")
			require.True(t, framed && ended, "%s of %q: %s", name, value, hidden)
			require.Less(t, len(strings.NewReplacer("[$API_KEY]", "", `\`, "", `"`, "", "...", "").Replace(left)), 10, "%s of %q: %s", name, value, hidden)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	s := New([]string{"POSTGRES_PASSWORD=postgres", "DB_PASSWORD=orders", "API_TOKEN=integration-test-token", "GOPRIVATE=example.com/shop",
		"TOKENIZERS_PARALLELISM=false", "SSH_AUTH_SOCK=/tmp/agent.1", "TOKEN_FILE=config/token.txt", "PWD=/src/shop", "APP=checkout-service",
		"WEBHOOK_URL=https://example.com/hooks/Zx81Kq72Lm63Np54"})
	for _, line := range []string{
		"go test -run TestS3Upload2Parts ./integration-test/orders -shuffle=1712345678901 -tags postgres",
		"npx jest --passWithNoTests src/a1b2.test.js -t handles404And500Codes --no-auth checkout-service",
		"PYTHONHASHSEED=12 TZ=Etc/GMT+12 pytest -p no:randomly 'test_token.py::test_url[postgres://user:pass@db]'",
		"cargo test http2connection", `TOKEN="$TOKEN" KEY=$(cat key) make test`,
	} {
		s.AddCommand(line)
		assert.Equal(t, line, s.hide(line, shellLine))
	}
	for _, text := range []string{"example.com/shop/orders needs bearer authentication", "two orders of checkout-service, see config/token.txt",
		"npm_config_update_notifier and sk-learn-is-not-a-key-at-all", "GET https://example.com/hooks/list", "`token := sha256.Sum256(b)`"} {
		assert.Equal(t, text, s.Text(text))
	}
	for _, text := range []string{"token_test.go:31: postgres is not ready", "FAILED test_token.py::test_v2_refresh", "key=order-12345 in /src/shop is false"} {
		assert.Equal(t, text, s.Output(text))
	}
}

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"DB_PASSWORD=walnut go test . -args -api-token=abc123xyz": `DB_PASSWORD="$DB_PASSWORD" go test . -args -api-token="$API_TOKEN"`,
		"pytest --db-password 'two words' tests":                  `pytest --db-password ''"$DB_PASSWORD"'' tests`,
		"bash -c 'SECRET=abc123xyz go test .'":                    `bash -c 'SECRET='"$SECRET"' go test .'`,
		"# don't ask\nexport BILLING=made1upvalues; make":         "# don't ask\nexport BILLING=\"$BILLING\"; make",
		"./login " + token + " && make":                           "./login [redacted] && make",
		"docker login -u ci -p walnut && mysql -pchestnut":        "docker login -u ci -p [redacted] && mysql -p[redacted]",
		`curl -u ci:walnut -H "X-Api-Key: abc123xyz" localhost`:   `curl -u ci:[redacted] -H "X-Api-Key: [redacted]" localhost`,
		"URL=redis://:walnut@cache make":                          "URL=redis://:[redacted]@cache make",
		`echo "::add-mask::abc123xyz"`:                            `echo "::add-mask::[redacted]"`,
		"mvn test -Ddb.password=abc123xyz":                        `mvn test -Ddb.password="$DDB_PASSWORD"`,
	} {
		trace := &report.Trace{Command: line}
		for range 2 {
			new(Secrets).Report(trace)
			assert.Equal(t, want, trace.Command)
		}
	}
}

func TestAReproLineStillRuns(t *testing.T) {
	const password = "s3cret value$"
	line := proc.Join([]string{"sh", "-c", "DB_PASSWORD=" + proc.Quote(password) + " printenv DB_PASSWORD"})
	trace := &report.Trace{Results: []report.TraceResult{{Repro: line}}}
	new(Secrets).Report(trace)
	require.NotContains(t, trace.Results[0].Repro, "s3cret")
	cmd := exec.Command("sh", "-c", trace.Results[0].Repro)
	cmd.Env = append(cmd.Environ(), "DB_PASSWORD="+password)
	out, err := cmd.Output()
	require.NoError(t, err)
	assert.Equal(t, password+"\n", string(out))
}

func TestEveryKindOfFieldIsReached(t *testing.T) {
	doc := struct {
		Trace *report.Trace
		Check report.Check
		Run   []report.ChaosRun
		Any   any
	}{
		Trace: &report.Trace{Notes: []string{token}, Results: []report.TraceResult{{Test: "test_a[" + token + "]", Base: &report.TraceBase{Reason: token}}}},
		Check: report.Check{Violation: []report.HistoryOp{{Input: json.RawMessage(`{"a":["` + token + `",1]}`)}}},
		Run:   []report.ChaosRun{{Units: map[string]string{"lag": token}, Events: []report.ChaosEvent{{Text: token}}}},
		Any:   report.Blame{Text: token},
	}
	New([]string{"TOKEN=" + token}).Report(&doc)
	encoded, err := report.Marshal(&doc)
	require.NoError(t, err)
	assert.Equal(t, 7, strings.Count(string(encoded), "[$TOKEN]"))
	assert.NotContains(t, string(encoded), token)
}

func TestAPatchIsWholeOrAbsent(t *testing.T) {
	s := New([]string{"TOKEN=" + token})
	quoting := " dial(\"amqp://app:walnut@mq\")\n-use(\"" + token + "\")\n+defer use(\"" + token + "\")\n"
	fix := &report.TraceFix{Patch: quoting, Edits: []report.TraceEdit{{Text: quoting}}}
	s.Report(fix)
	assert.Equal(t, &report.TraceFix{Patch: quoting, Edits: []report.TraceEdit{{Text: quoting}}}, fix)

	fix = &report.TraceFix{Patch: "+use(\"" + token + "\")\n", Edits: []report.TraceEdit{{Text: token}}}
	s.Report(fix)
	assert.Equal(t, &report.TraceFix{Blocker: "the patch is left out, because a line that it adds holds a secret"}, fix)
}
