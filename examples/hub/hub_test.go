package hub

import "testing"

func TestPublishReachesASubscriber(t *testing.T) {
	h := New()
	sub := h.Subscribe("news")
	h.Publish("news", "hello")
	if got := <-sub.C; got != "hello" {
		t.Errorf("got %q, want hello", got)
	}
}
