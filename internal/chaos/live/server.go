package live

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

// Toxics never expire, so ours say in their name when they should have gone.
var ourToxic = regexp.MustCompile(`^dtplan-[a-z0-9-]+-until-(\d+)$`)

func toxicName(experiment string, until time.Time) string {
	return fmt.Sprintf("dtplan-%s-until-%d", experiment, until.UnixMilli())
}

var errNotFound = errors.New("not found")

// server is a proxy on a Toxiproxy server that others may be using too.
type server struct {
	api          *url.URL
	proxy, toxic string
}

func newServer(address, proxy string) (*server, error) {
	api, err := chaos.WebAddress("toxiproxy", address)
	return &server{api: api, proxy: proxy}, err
}

func (s *server) do(ctx context.Context, method string, send, into any, path ...string) error {
	var body bytes.Buffer
	if send != nil {
		if err := json.NewEncoder(&body).Encode(send); err != nil {
			return err
		}
	}
	target := s.api.JoinPath("proxies")
	for _, part := range path {
		target = target.JoinPath(url.PathEscape(part))
	}
	status, answer, err := call(ctx, method, target, nil, &body)
	switch {
	case err != nil:
	case status == http.StatusNotFound:
		err = errNotFound
	case status >= 300:
		err = fmt.Errorf("it answered %d: %.200s", status, bytes.TrimSpace(answer))
	case into != nil:
		err = json.Unmarshal(answer, into)
	}
	if err != nil {
		return fmt.Errorf("the Toxiproxy server at %s: %w", s.api.Host, err)
	}
	return nil
}

func (s *server) prepare(ctx context.Context) (address string, notes []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, rollbackLimit)
	defer cancel()
	var proxies map[string]struct {
		Listen  string
		Enabled bool
		Toxics  []struct{ Name string }
	}
	if err := s.do(ctx, http.MethodGet, nil, &proxies); err != nil {
		return "", nil, err
	}
	names := slices.Sorted(maps.Keys(proxies))
	for _, name := range names {
		for _, toxic := range proxies[name].Toxics {
			switch found := report.Code(toxic.Name) + " on " + report.Code(name); {
			case s.leftBehind(name, toxic.Name):
				if err := s.delete(ctx, name, toxic.Name); err != nil {
					return "", notes, fmt.Errorf("an earlier run left %s, and it could not be removed: %w", found, err)
				}
				notes = append(notes, "Removed "+found+", which an earlier run left")
			case name == s.proxy:
				notes = append(notes, "Somebody else's toxic is in place, and stays: "+found)
			}
		}
	}
	ours, exists := proxies[s.proxy]
	switch {
	case len(names) == 0:
		return "", notes, errors.New("the Toxiproxy server has no proxies; create one, or use the built-in proxy with --upstream")
	case !exists:
		return "", notes, fmt.Errorf("the Toxiproxy server has no proxy %q; %s", s.proxy, suggest.Hint(s.proxy, names))
	case !ours.Enabled:
		return "", notes, fmt.Errorf("the proxy %q is disabled", s.proxy)
	}
	// The proxy's own idea of its host may be a wildcard, or mean nothing from here.
	_, port, err := net.SplitHostPort(ours.Listen)
	return net.JoinHostPort(s.api.Hostname(), port), notes, err
}

// leftBehind spares a toxic on another proxy until its time is up, since its run may be alive.
func (s *server) leftBehind(proxy, toxic string) bool {
	match := ourToxic.FindStringSubmatch(toxic)
	if match == nil {
		return false
	}
	until, err := strconv.ParseInt(match[1], 10, 64)
	return proxy == s.proxy || err == nil && time.Now().UnixMilli() > until
}

func (s *server) inject(ctx context.Context, toxic chaos.Toxic) error {
	s.toxic = toxic.Name
	return s.do(ctx, http.MethodPost, toxic, nil, s.proxy, "toxics")
}

func (s *server) hits() (int64, bool) { return 0, false }

func (s *server) holds(ctx context.Context) error {
	err := s.do(ctx, http.MethodGet, nil, nil, s.proxy, "toxics", s.toxic)
	if errors.Is(err, errNotFound) {
		err = errors.New("somebody else removed the fault")
	}
	return err
}

func (s *server) remove(ctx context.Context) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		err := s.delete(ctx, s.proxy, s.toxic)
		if err == nil {
			return nil
		}
		if attempt == attempts || ctx.Err() != nil {
			return fmt.Errorf("%w. Remove it with %s", err, report.Code("toxiproxy-cli toxic remove -n "+s.toxic+" "+s.proxy))
		}
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
	}
}

func (s *server) delete(ctx context.Context, proxy, toxic string) error {
	if err := s.do(ctx, http.MethodDelete, nil, nil, proxy, "toxics", toxic); err != nil && !errors.Is(err, errNotFound) {
		return err
	}
	err := s.do(ctx, http.MethodGet, nil, nil, proxy, "toxics", toxic)
	if err == nil {
		return errors.New("the server still lists it")
	} else if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}

func (s *server) close() {}
