package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/org/dtplan-action/internal/criteria"
)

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
