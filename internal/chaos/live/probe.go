package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
)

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
