// Package settings reads the App's environment variables.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Settings configure the server.
type Settings struct {
	// Credentials is zero if the environment gives none; they then come from /setup.
	Credentials    Credentials
	Database       string
	APIURL, WebURL string
	Workers        int
	// Retention is how long failures are remembered.
	Retention time.Duration
	// PlanTime and PlanMemory, in bytes, limit each plan's process.
	PlanTime   time.Duration
	PlanMemory int64
	RetryDelay time.Duration
	LogLevel   slog.Level
	Model      Model
}

// Read returns the settings, or an error that names every faulty one.
func Read(getenv func(string) string) (Settings, error) {
	r := &reader{getenv: getenv}
	s := Settings{
		Credentials: r.credentials(),
		Database:    cmp.Or(r.text("DTPLAN_DATABASE"), "dtplan.db"),
		APIURL:      r.address("DTPLAN_GITHUB_API_URL", "https://api.github.com"),
		Workers:     int(r.number("DTPLAN_WORKERS", 8, 1, 256)),
		Retention:   time.Duration(r.number("DTPLAN_RETENTION_DAYS", 30, 1, 3650)) * 24 * time.Hour,
		PlanTime:    r.duration("DTPLAN_PLAN_TIME", 2*time.Minute, 10*time.Minute),
		PlanMemory:  r.number("DTPLAN_PLAN_MEMORY_MB", 512, 32, 1<<20) << 20,
		RetryDelay:  r.duration("DTPLAN_RETRY_DELAY", time.Second, time.Minute),
		Model:       r.model(),
	}
	s.WebURL = r.address("DTPLAN_GITHUB_URL", webURL(s.APIURL))
	if level := r.text("DTPLAN_LOG_LEVEL"); level != "" && s.LogLevel.UnmarshalText([]byte(level)) != nil {
		r.fail("DTPLAN_LOG_LEVEL is %q; choose one of: debug, info, warn, error", level)
	}
	return s, errors.Join(r.faults...)
}

// webURL finds the pages that belong to an API: HOST for HOST/api/v3, and for api.HOST.
func webURL(api string) string {
	if host, found := strings.CutSuffix(api, "/api/v3"); found {
		return host
	}
	return strings.Replace(api, "://api.", "://", 1)
}

type reader struct {
	getenv func(string) string
	faults []error
}

func (r *reader) fail(format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf(format, args...))
}

// text drops the line end and byte order mark that a value from a file often keeps.
func (r *reader) text(name string) string {
	return strings.Trim(r.getenv(name), " \t\r\n\uFEFF")
}

func (r *reader) number(name string, usual, least, most int64) int64 {
	text := r.text(name)
	if text == "" {
		return usual
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		r.fail("%s is %q; give a whole number from %d to %d", name, text, least, most)
	}
	return n
}

func (r *reader) duration(name string, usual, most time.Duration) time.Duration {
	text := r.text(name)
	if text == "" {
		return usual
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Millisecond || d > most {
		r.fail("%s is %q; give a time with its unit, such as 30s, from 1ms to %s", name, text, most)
	}
	return d
}

func (r *reader) address(name, usual string) string {
	text := strings.TrimRight(r.text(name), "/")
	if text == "" {
		return usual
	}
	parsed, err := url.Parse(text)
	if strings.Contains(text, "@") {
		r.fail("%s holds a user or password; give the bare address", name)
	} else if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") || parsed.RawQuery != "" {
		r.fail("%s is %q; give an address such as %s", name, text, usual)
	}
	return text
}
