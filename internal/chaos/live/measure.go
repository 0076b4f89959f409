package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

const (
	// proxyMark stands for the proxy's address in a probe's URL.
	proxyMark = "{proxy}"
	// probeFailures is the share of probes that failed. No metric can have this name.
	probeFailures = "probe failures"
	largestAnswer = 16 << 20
)

// A fault is drawn for each connection, so each probe opens its own. No proxy from the environment comes between.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// source measures some of the metrics.
type source func(ctx context.Context, address string) (criteria.Values, error)

func (r *Runner) chooseSources() error {
	o, metrics := r.options, criteria.Metrics(r.watched())
	queries, err := chaos.Sources("metric", o.Metrics, metrics)
	commands, err2 := chaos.Sources("command", o.Commands, metrics)
	if err := cmp.Or(err, err2); err != nil {
		return err
	}
	var sources []source
	var probed, unmeasured []string
	for _, metric := range metrics {
		switch {
		case queries[metric] != "" && commands[metric] != "":
			return fmt.Errorf("%s has both a --metric and a --command; give one", metric)
		case queries[metric] != "":
			server, err := chaos.WebAddress("prometheus", o.Prometheus)
			if err != nil {
				return fmt.Errorf("--metric needs a server: %w", err)
			}
			sources = append(sources, prometheus(server, metric, queries[metric]))
		case commands[metric] != "":
			sources = append(sources, command(metric, commands[metric], r.watched().Conditions()))
		case o.Probe != "" && criteria.RequestUnit(metric) != criteria.Plain:
			probed = append(probed, metric)
		default:
			unmeasured = append(unmeasured, metric)
		}
	}
	if err := r.doWithout(unmeasured); err != nil {
		return err
	}
	if o.Probe != "" {
		probe, err := newProbe(o, probed, slices.DeleteFunc([]string{"max_latency", criteria.ErrorRate}, func(m string) bool { return slices.Contains(metrics, m) }))
		if err != nil {
			return err
		}
		sources = append(sources, probe)
	}
	r.measure = func(ctx context.Context, address string) (criteria.Values, error) {
		return readAll(ctx, sources, address, o.Timeout)
	}
	return nil
}

// doWithout lets a run go ahead whose hypothesis cannot be measured, though it then cannot hold. Any other metric is needed.
func (r *Runner) doWithout(unmeasured []string) error {
	needed := criteria.Metrics(r.spec.Abort, r.spec.Steady, r.landedIf)
	for _, metric := range unmeasured {
		if !slices.Contains(needed, metric) {
			continue
		}
		ways := fmt.Sprintf("--prometheus URL with --metric '%s=QUERY', or --command '%[1]s=COMMAND'", metric)
		if criteria.RequestUnit(metric) != criteria.Plain {
			ways = "--probe URL, " + ways
		}
		return chaos.Refuse("nothing measures %s, so the experiment could not be watched; give %s", metric, ways)
	}
	if len(unmeasured) > 0 {
		r.spec.Claim = r.spec.Claim.Within(slices.DeleteFunc(criteria.Metrics(r.spec.Claim), func(m string) bool { return slices.Contains(unmeasured, m) }))
		r.spec.Unmeasurable = fmt.Sprintf("Nothing measures %s, so this run cannot show that the hypothesis held. Give it a --metric or a --command.", report.Code(unmeasured[0]))
	}
	return nil
}

func readAll(ctx context.Context, sources []source, address string, timeout time.Duration) (criteria.Values, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	readings, problems := make([]criteria.Values, len(sources)), make([]error, len(sources))
	var group sync.WaitGroup
	for i, read := range sources {
		group.Go(func() { readings[i], problems[i] = read(ctx, address) })
	}
	group.Wait()
	values := criteria.Values{}
	for _, reading := range readings {
		maps.Copy(values, reading)
	}
	return values, cmp.Or(problems...)
}

// call makes a request. Its error leaves out the URL, which may hold a secret.
func call(ctx context.Context, method string, target *url.URL, header http.Header, body io.Reader) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), body)
	if err != nil {
		return 0, nil, errors.New("the request is malformed")
	}
	maps.Copy(request.Header, header)
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, failed.Err
	} else if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	return response.StatusCode, answer, err
}

func command(metric, line string, limits []*criteria.Condition) source {
	return func(ctx context.Context, address string) (criteria.Values, error) {
		result, err := proc.Run(ctx, proc.Command{Args: proc.Shell(line), Env: append(os.Environ(), "DTPLAN_PROXY="+address), Keep: 64 << 10})
		output := strings.TrimSpace(string(result.Output))
		last := output[strings.LastIndexByte(output, '\n')+1:]
		reading, unread := criteria.ParseReading(metric, last, limits)
		if err == nil && result.Status != 0 {
			err = fmt.Errorf("it exited with status %d: %.200s", result.Status, last)
		} else if err == nil && unread != nil {
			err = fmt.Errorf("its last line: %w", unread)
		}
		if err != nil {
			return nil, fmt.Errorf("the command for %s: %w", metric, err)
		}
		return criteria.Values{metric: reading.Value}, nil
	}
}
