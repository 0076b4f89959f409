package testtool

import (
	"fmt"
	"net"
	"testing"
)

// Port returns a TCP port of loopback for a program that cannot be left to pick its own. No other test gets it before
// this one ends: it lies below the range from which systems hand out ports, and its UDP twin is held as a claim.
func Port(t testing.TB) int {
	t.Helper()
	for port := 12000; port < 16000; port++ {
		address := fmt.Sprint("127.0.0.1:", port)
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}
