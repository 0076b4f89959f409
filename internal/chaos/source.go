package chaos

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/suggest"
)

// Metrics lists the metrics that the plan mentions.
func (s *Spec) Metrics() []string { return criteria.Metrics(s.Abort, s.Steady, s.Claim) }

// Sources reads the NAME=VALUE pairs of a flag, each of which says how to measure one of the plan's metrics.
func Sources(flag string, pairs, metrics []string) (map[string]string, error) {
	sources := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		name, value = criteria.MetricName(name), strings.TrimSpace(value)
		switch {
		case value == "":
			return nil, fmt.Errorf("--%s %q: write the metric's name, an equals sign, and how to measure it", flag, pair)
		case !slices.Contains(metrics, name):
			return nil, fmt.Errorf("--%s: the plan has no metric %q; %s", flag, name, suggest.Hint(name, metrics))
		case sources[name] != "":
			return nil, fmt.Errorf("--%s: %s is given twice", flag, name)
		}
		sources[name] = value
	}
	return sources, nil
}

// WebAddress reads a flag's URL. One with no scheme is taken for http.
func WebAddress(flag, text string) (*url.URL, error) {
	full := strings.TrimSpace(text)
	if !strings.Contains(full, "://") {
		full = "http://" + full
	}
	u, err := url.Parse(full)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("--%s %q is not an http or https URL", flag, text)
	}
	return u, nil
}
