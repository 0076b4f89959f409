package source

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKindOf(t *testing.T) {
	for want, paths := range map[Kind]string{
		Product: "hub.go api/latest/hub.go contest/entry.py attestation/sign.go hammock/a.go sampler.go " +
			"src/main/java/com/example/tools/Queue.java db/migrations/1_a.sql integrations/kafka.py",
		Test:      "hub_test.go tests/test_hub.py src/hub.spec.ts src/test/java/HubTest.java examples/hub_test.go",
		Support:   "raft/rafttest/node.go internal/testutil/a.go mocks/store.go store_mock.go testing.go e2e/run.go app-test/src/main/java/Server.java config/app-test.yaml",
		Example:   "examples/a/main.go _examples/a.go docs/conf.py scripts/release.py app-examples/src/main/java/A.java settings.sample.yaml benches/",
		Vendored:  "vendor/a/a.go web/node_modules/a/a_test.js hub/testdata/a.go vendor/",
		Generated: "api/api.pb.go api_pb2.py app.min.js",
	} {
		for _, file := range strings.Fields(paths) {
			assert.Equal(t, want, KindOf(file), file)
		}
	}
}
