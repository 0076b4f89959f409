package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"github.com/org/dtplan-action/internal/chaos"
)

const witnessType = "dtplan-witness"

var registerWitness = sync.OnceFunc(func() { toxics.Register(witnessType, &witness{}) })

// embedded is a Toxiproxy in this process. It has no API port, and its fault cannot outlive the process.
type embedded struct {
	proxy   *toxiproxy.Proxy
	toxic   string
	witness *witness
}

func newEmbedded(listen, upstream string) (*embedded, error) {
	listen, err := hostPort("listen", cmp.Or(listen, "0"))
	upstream, err2 := hostPort("upstream", upstream)
	if err := cmp.Or(err, err2); err != nil {
		return nil, err
	}
	if listen == upstream {
		return nil, errors.New("--listen and --upstream are one address, so the proxy would call itself")
	}
	registerWitness()
	host := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	return &embedded{proxy: toxiproxy.NewProxy(host, "dtplan", listen, upstream)}, nil
}

// hostPort takes a bare port to be on loopback.
func hostPort(flag, text string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(text, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "" || strings.Trim(port, "0123456789") != "" {
		return "", fmt.Errorf("--%s %q is not HOST:PORT", flag, text)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func (e *embedded) prepare(context.Context) (string, []string, error) {
	if err := e.proxy.Start(); err != nil {
		return "", nil, fmt.Errorf("the proxy cannot start: %w", err)
	}
	return e.proxy.Listen, []string{fmt.Sprintf("The proxy listens on %s, and forwards to %s", e.proxy.Listen, e.proxy.Upstream)}, nil
}

func (e *embedded) inject(_ context.Context, toxic chaos.Toxic) error {
	toxic.Type, toxic.Attributes = witnessType, map[string]any{"type": toxic.Type, "attributes": toxic.Attributes}
	encoded, err := json.Marshal(toxic)
	if err != nil {
		return err
	}
	added, err := e.proxy.Toxics.AddToxicJson(bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	e.toxic, e.witness = toxic.Name, added.Toxic.(*witness)
	return nil
}

func (e *embedded) hits() (int64, bool) { return e.witness.hit.Load(), true }

func (e *embedded) holds(context.Context) error { return nil }

func (e *embedded) remove(ctx context.Context) error {
	if e.toxic == "" {
		return nil
	}
	removed := make(chan error, 1)
	go func() { removed <- e.proxy.Toxics.RemoveToxic(ctx, e.toxic) }()
	select {
	case err := <-removed:
		return err
	case <-ctx.Done():
		return errors.New("the proxy does not respond; the fault ends with this process")
	}
}

func (e *embedded) close() { e.proxy.Stop() }

// witness wraps one of Toxiproxy's toxics, and counts the connections whose data it gets. A service that
// hides the fault from every metric has passed the experiment, and this tells that from a fault that missed.
type witness struct {
	inner toxics.Toxic
	hit   atomic.Int64
}

func (w *witness) UnmarshalJSON(data []byte) error {
	var wrapper toxics.ToxicWrapper
	wrapper.Toxic = new(toxics.NoopToxic)
	if err := json.Unmarshal(data, &wrapper); err != nil {
		return err
	}
	if w.inner = toxics.New(&wrapper); w.inner == nil {
		return toxiproxy.ErrInvalidToxicType
	}
	return json.Unmarshal(data, &wrapper)
}

// GetBufferSize is the latency toxic's. With less, a delay would also throttle.
func (w *witness) GetBufferSize() int { return 1024 }

func (w *witness) Pipe(stub *toxics.ToxicStub) {
	input, done := make(chan *stream.StreamChunk), make(chan struct{})
	tapped := *stub
	tapped.Input = input
	go func() {
		defer close(done)
		w.inner.Pipe(&tapped)
	}()
	for {
		var chunk *stream.StreamChunk
		select {
		case <-done:
			return
		case chunk = <-stub.Input:
		}
		if chunk != nil && stub.State == nil {
			stub.State = true
			w.hit.Add(1)
		}
		select {
		case input <- chunk:
		case <-done:
			if chunk == nil {
				stub.Close()
			} else if !stub.Closed() {
				stub.Output <- chunk
			}
			return
		}
	}
}

// Cleanup spares the connections outside the radius, which Toxiproxy's timeout toxic would close too.
func (w *witness) Cleanup(stub *toxics.ToxicStub) {
	if inner, cleans := w.inner.(toxics.CleanupToxic); cleans && stub.State != nil {
		inner.Cleanup(stub)
	}
}
