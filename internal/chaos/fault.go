package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// The kinds of fault within an attack.
const (
	CPU       = "cpu"
	Memory    = "memory"
	Disk      = "disk"
	Bandwidth = "bandwidth"
	Down      = "down"
	Hang      = "hang"
	Pod       = "pod"
	Instance  = "instance"
	Zone      = "zone"
)

// Fault is an attack with its magnitude read.
type Fault struct {
	Attack, Kind string
	// Delay is a latency or a clock's offset.
	Delay, Jitter time.Duration
	// Rate is a share from 0 to 1: of calls, of packets, of a resource or of instances.
	Rate float64
	// Amount is in bytes, or bytes a second.
	Amount float64
	// Status is the HTTP status of an error, or 0 for a connection that is reset.
	Status int
	Count  int
}

// String spells the magnitude so that ParseFault reads it back.
func (f Fault) String() string {
	switch {
	case f.Jitter > 0:
		return fmt.Sprintf("+%s ± %s", span(f.Delay), span(f.Jitter))
	case f.Delay > 0:
		return "+" + span(f.Delay)
	case f.Delay < 0:
		return span(f.Delay)
	case f.Status != 0:
		return fmt.Sprintf("%s HTTP %d", percent(f.Rate), f.Status)
	case f.Attack == Error:
		return percent(f.Rate)
	case f.Attack == NetworkPartition && f.Rate == 1:
		return "full"
	case f.Attack == NetworkPartition:
		return percent(f.Rate) + " loss"
	case f.Attack == DependencyFailure && f.Rate == 1:
		return f.Kind
	case f.Attack == Infrastructure && f.Count == 0:
		return fmt.Sprintf("%s of %ss", percent(f.Rate), f.Kind)
	case f.Attack == Infrastructure:
		return report.Count(f.Count, f.Kind)
	}
	return f.Kind + " " + f.size()
}

func (f Fault) size() string {
	switch {
	case f.Kind == Bandwidth:
		return criteria.Quantity{Value: f.Amount, Unit: criteria.BytesPerSecond}.String()
	case f.Amount > 0:
		return criteria.Quantity{Value: f.Amount, Unit: criteria.Bytes}.String()
	}
	return percent(f.Rate)
}

// effect says what happens within the radius.
func (f Fault) effect(target, dependency string) string {
	target = report.Code(target)
	calls := "the network calls of " + target
	if dependency != "" {
		calls = fmt.Sprintf("the calls from %s to %s", target, report.Code(dependency))
	}
	some := ""
	if f.Rate < 1 {
		some = percent(f.Rate) + " of "
	}
	switch {
	case f.Attack == Latency:
		return fmt.Sprintf("Delay %s by %s.", calls, strings.TrimPrefix(f.String(), "+"))
	case f.Status != 0:
		return fmt.Sprintf("Answer %sthe calls to %s with HTTP %d.", some, target, f.Status)
	case f.Attack == Error:
		return fmt.Sprintf("Break the connection of %sthe calls to %s.", some, target)
	case f.Attack == NetworkPartition:
		return fmt.Sprintf("Drop %sthe packets of %s.", some, calls)
	case f.Kind == Down:
		return fmt.Sprintf("Fail %s%s at once.", some, calls)
	case f.Kind == Hang:
		return fmt.Sprintf("Leave %s%s without an answer.", some, calls)
	case f.Attack == TimeSkew:
		return fmt.Sprintf("Shift the wall clock of %s by %s.", target, f)
	case f.Attack == Infrastructure:
		return fmt.Sprintf("Take down %s of %s.", f, target)
	case f.Kind == Bandwidth:
		return fmt.Sprintf("Limit the bandwidth of %s to %s.", target, f.size())
	}
	return fmt.Sprintf("Use up %s of the %s of %s.", f.size(), strings.Replace(f.Kind, CPU, "CPU", 1), target)
}

// ProxyObstacle says why a TCP proxy cannot make the fault, or is empty if it can.
func (f Fault) ProxyObstacle() string {
	switch {
	case f.Status != 0:
		return "a TCP proxy cannot answer with an HTTP status"
	case f.Attack == NetworkPartition && f.Rate < 1:
		return "a TCP proxy cannot lose single packets"
	case f.Attack == Resource && f.Kind != Bandwidth:
		return "a proxy cannot use up " + f.Kind
	case f.Attack == TimeSkew:
		return "a proxy cannot move a clock"
	case f.Attack == Infrastructure:
		return "a proxy cannot take down " + f.Kind + "s"
	}
	return ""
}

// Toxic is a fault in Toxiproxy's terms.
type Toxic struct {
	Name       string         `json:"name"`
	Type       string         `json:"type"`
	Stream     string         `json:"stream"`
	Toxicity   float64        `json:"toxicity"`
	Attributes map[string]any `json:"attributes"`
}

// Toxic gives a fault that has no ProxyObstacle, for a share of connections. It has no name yet.
func (f Fault) Toxic(share float64) Toxic {
	t := Toxic{Stream: "downstream", Toxicity: share}
	switch {
	case f.Attack == Latency:
		t.Type, t.Attributes = "latency", map[string]any{"latency": f.Delay.Milliseconds(), "jitter": f.Jitter.Milliseconds()}
		return t
	case f.Kind == Bandwidth:
		t.Type, t.Attributes = "bandwidth", map[string]any{"rate": int64(f.Amount / 1e3)}
		return t
	case f.Attack == Error:
		// The call takes effect and its answer is lost, which is what tries a retry hardest.
		t.Type = "reset_peer"
	case f.Kind == Down:
		// Disabling the proxy would hit every connection, whatever the share.
		t.Type, t.Stream = "reset_peer", "upstream"
	default:
		t.Type, t.Stream = "timeout", "upstream"
	}
	t.Toxicity, t.Attributes = round(share*f.Rate, 12), map[string]any{"timeout": 0}
	return t
}
