package hygiene

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	globalGenerator = regexp.MustCompile(`^(math/rand(/v2)?\.(Int|Uint|Float|Perm|Shuffle|N$|Norm)\w*` +
		`|(numpy\.)?random\.(random|rand\w*|choices?|shuffle|sample|uniform|gauss|normal)|Math\.random` +
		`|rand\.(random|thread_rng|rng)|(\w+\.)*ThreadLocalRandom\.current|[\w.]+\.from_entropy)$`)
	generatorMaker = regexp.MustCompile(`^(math/rand(/v2)?\.(NewSource|NewPCG)|random\.Random|numpy\.random\.(default_rng|RandomState))$`)
	clockName      = regexp.MustCompile(`^(Now|now|time|time_ns|nanoTime|currentTimeMillis)$`)
)

func randomness(t *test) []habit {
	for n := range t.Body().All() {
		name := ""
		if n.Is(syntax.Call) {
			name = t.callee(n)
		}
		made := generatorMaker.MatchString(name) && (len(n.Kids) == 1 || readsClock(n)) ||
			n.Is(syntax.New) && n.Text == "Random" && (len(n.Kids) == 0 || readsClock(n))
		if made || globalGenerator.MatchString(name) && !t.seeded() {
			return []habit{{"unseeded-random", name, n.Line, t.title() + " draws random values with no fixed seed, so a failure cannot be replayed."}}
		}
	}
	return nil
}

func readsClock(call *syntax.Node) bool {
	for n := range call.All() {
		if n.Is(syntax.Call) && clockName.MatchString(n.Last()) {
			return true
		}
	}
	return false
}

var (
	networkCall = regexp.MustCompile(`^(net/http\.(DefaultClient\.)?(Get|Head|Post|PostForm)|net\.(Dial|Lookup)\w*|crypto/tls\.Dial` +
		`|(requests|httpx|axios|got|reqwest(\.blocking)?|ureq|(node:)?https?)\.(get|head|post|put|patch|delete|request)` +
		`|urllib\.request\.urlopen|socket\.(create_connection|gethostbyname|getaddrinfo)|fetch|(\w+\.)*TcpStream\.connect` +
		`|(\w+\.)*InetAddress\.getByName|\.(openStream|openConnection))$`)
	hostInText = regexp.MustCompile(`^(?:\w+://)?((?:[\w-]+\.)+[\w-]+)(?:$|[:/?])`)
	// ownHost matches names that never leave the machine or its network.
	ownHost = regexp.MustCompile(`(?i)\.(test|invalid|local|localhost|example|internal|svc)$`)
)

func network(t *test) []habit {
	for call := range t.Body().All() {
		if !call.Is(syntax.Call) || !networkCall.MatchString(t.callee(call)) {
			continue
		}
		if host := publicHost(call); host != "" && !t.mocked() {
			text := fmt.Sprintf("%s calls `%s` over the network, so it fails whenever that does.", t.title(), host)
			return []habit{{"live-network", host, call.Line, text}}
		}
	}
	return nil
}

// publicHost returns the host in the first of a call's strings that names one, if it is on the internet.
func publicHost(call *syntax.Node) string {
	// The address is among the first two arguments, or in the receiver, as in new URL("…").openStream().
	for _, part := range call.Kids[:min(len(call.Kids), 3)] {
		for n := range part.All() {
			if !n.Is(syntax.String) || strings.HasPrefix(n.Text, "tcp") || strings.HasPrefix(n.Text, "udp") {
				continue
			}
			match := hostInText.FindStringSubmatch(n.Text)
			if match == nil || ownHost.MatchString(match[1]) {
				return ""
			}
			if address, err := netip.ParseAddr(match[1]); err == nil && (!address.IsGlobalUnicast() || address.IsPrivate()) {
				return ""
			}
			return match[1]
		}
		if part != call.Kid(0) && !part.Is(syntax.String) {
			break
		}
	}
	return ""
}
