package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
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
			sources = append(sources, command(metric, commands[metric]))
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

// doWithout lets the steady state stand in for a hypothesis that cannot be measured. Any other metric is needed.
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
		r.spec.Claim = r.spec.Steady
		r.notes = append(r.notes, fmt.Sprintf("Nothing measures %s, so the steady state is judged in place of the hypothesis", report.Code(unmeasured[0])))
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

// newProbe measures metrics by requests. The extra ones serve as evidence of the fault.
func newProbe(o Options, metrics, extra []string) (source, error) {
	if _, err := chaos.WebAddress("probe", strings.ReplaceAll(o.Probe, proxyMark, "localhost:1")); err != nil {
		return nil, err
	}
	header := http.Header{}
	for _, line := range o.Headers {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, errors.New(`--header takes "Name: value"`)
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return func(ctx context.Context, address string) (criteria.Values, error) {
		target, err := chaos.WebAddress("probe", strings.ReplaceAll(o.Probe, proxyMark, address))
		if err != nil {
			return nil, err
		}
		requests := criteria.Requests{Total: o.Requests}
		var failure error
		var lock sync.Mutex
		var group sync.WaitGroup
		for range o.Requests {
			group.Go(func() {
				start := time.Now()
				status, _, err := call(ctx, http.MethodGet, target, header, nil)
				took := time.Since(start)
				lock.Lock()
				defer lock.Unlock()
				// A broken connection has no latency, but a call that was given up took at least this long.
				if err == nil || ctx.Err() != nil {
					requests.Latencies = append(requests.Latencies, took.Seconds())
				}
				if err != nil || status >= 400 {
					requests.Failed, failure = requests.Failed+1, cmp.Or(err, failure)
				}
			})
		}
		group.Wait()
		values := criteria.FromRequests(requests, slices.Concat(metrics, extra))
		values[probeFailures] = float64(requests.Failed) / float64(requests.Total)
		if len(requests.Latencies) == 0 && slices.ContainsFunc(metrics, func(m string) bool { return criteria.RequestUnit(m) == criteria.Seconds }) {
			return values, fmt.Errorf("no probe was answered: %w", failure)
		}
		return values, nil
	}, nil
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

func prometheus(server *url.URL, metric, query string) source {
	target := server.JoinPath("api/v1/query")
	target.RawQuery = url.Values{"query": {query}}.Encode()
	return func(ctx context.Context, _ string) (criteria.Values, error) {
		status, answer, err := call(ctx, http.MethodGet, target, nil, nil)
		value := 0.0
		if err == nil {
			value, err = readPrometheus(status, answer)
		}
		if err != nil {
			return nil, fmt.Errorf("the query for %s: %w", metric, err)
		}
		return criteria.Values{metric: value}, nil
	}
}

func readPrometheus(status int, body []byte) (float64, error) {
	var answer struct {
		Error string
		Data  struct{ Result json.RawMessage }
	}
	if err := json.Unmarshal(body, &answer); err != nil || status != http.StatusOK {
		return 0, fmt.Errorf("the server answered %d: %.200s", status, cmp.Or(answer.Error, "not a Prometheus result"))
	}
	var series []struct{ Value [2]any }
	var point [2]any
	if json.Unmarshal(answer.Data.Result, &series) != nil {
		_ = json.Unmarshal(answer.Data.Result, &point) // A scalar. Anything else leaves no number, which is refused below.
	} else if len(series) != 1 {
		return 0, fmt.Errorf("it gave %d series, not one; check its labels, or wrap it in sum() or max()", len(series))
	} else {
		point = series[0].Value
	}
	value, err := strconv.ParseFloat(fmt.Sprint(point[1]), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("it gave %.40v, which is not a number", point[1])
	}
	return value, nil
}

func command(metric, line string) source {
	return func(ctx context.Context, address string) (criteria.Values, error) {
		result, err := proc.Run(ctx, proc.Command{Args: proc.Shell(line), Env: append(os.Environ(), "DTPLAN_PROXY="+address), Keep: 64 << 10})
		output := strings.TrimSpace(string(result.Output))
		last := output[strings.LastIndexByte(output, '\n')+1:]
		reading, unread := criteria.ParseQuantity(last)
		if err == nil && result.Status != 0 {
			err = fmt.Errorf("it exited with status %d: %.200s", result.Status, last)
		} else if err == nil && unread != nil {
			err = fmt.Errorf("its last line is %.200q, not a number such as 0.25, 250ms or 3%%", last)
		}
		if err != nil {
			return nil, fmt.Errorf("the command for %s: %w", metric, err)
		}
		return criteria.Values{metric: reading.Value}, nil
	}
}
