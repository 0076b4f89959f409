// Package toxitest gives tests a service on loopback behind a real Toxiproxy server.
package toxitest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

// Server has one proxy, named "payment", in front of a service that answers 200.
type Server struct {
	// URL is the API's.
	URL   string
	Proxy *toxiproxy.Proxy
}

// Service starts a service that answers 200, and returns its address.
func Service(t testing.TB) string {
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(service.Close)
	return service.Listener.Addr().String()
}

// Start starts a server that stops with the test.
func Start(t testing.TB) *Server {
	host := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(host, "payment", "127.0.0.1:0", Service(t))
	require.NoError(t, host.Collection.Add(proxy, true))
	t.Cleanup(proxy.Stop)
	api := httptest.NewServer(host.Routes())
	t.Cleanup(api.Close)
	return &Server{api.URL, proxy}
}

// Toxics names the toxics that are in place.
func (s *Server) Toxics() []string {
	var names []string
	for _, toxic := range s.Proxy.Toxics.GetToxicArray() {
		names = append(names, toxic.(*toxics.ToxicWrapper).Name)
	}
	return names
}
