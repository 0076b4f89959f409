//go:build !unix

package hook

import "time"

// doze returns at once in a bubble, where its caller then spins.
func doze(length time.Duration) {
	if !inBubble() {
		time.Sleep(length)
	}
}
