// Command shop is a checkout service and the payment service that it calls, to try experiments on.
//
// It prints checkout's URL, the address at which checkout expects payment, and the address at which payment really
// listens. A proxy must join the last two.
package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

func main() {
	payment := serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "paid") })
	proxy := freeAddress()
	client := &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	checkout := serve(func(w http.ResponseWriter, _ *http.Request) {
		response, err := client.Get("http://" + proxy + "/charge")
		if err != nil {
			http.Error(w, "payment is unavailable", http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		_, _ = io.Copy(w, response.Body) // A customer who has left needs no answer.
	})
	fmt.Printf("http://%s/checkout %s %s\n", checkout, proxy, payment)
	select {}
}

func serve(handler http.HandlerFunc) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, handler)) }()
	return listener.Addr().String()
}

// freeAddress picks a port below the range that systems hand out, so that it is still free when the proxy starts.
func freeAddress() string {
	for range 100 {
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", 20000+rand.IntN(10000))); err == nil {
			listener.Close()
			return listener.Addr().String()
		}
	}
	log.Fatal("no port is free")
	return ""
}
