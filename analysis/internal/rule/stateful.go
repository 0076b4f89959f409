package rule

import (
	"io/fs"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
)

// A parser or a drawing library has queues, caches and things to close too, but a change to them breaks no promise of
// the kind that a plan is about. So where no sharp rule fires, a comment is due only in a stateful system.

type statefulness struct{}

// stateful reports whether a package, or the project that it is in, shares state between machines or keeps it through restarts.
func stateful(pkg *effect.Package) bool {
	return effect.Memo(pkg, statefulness{}, func() bool { return pkg.Program().Tree().Is(statefulness{}, serves) || mostlyState(pkg) })
}

func mostlyState(pkg *effect.Package) bool {
	signs := 0
	for _, in := range pkg.Funcs() {
		t := tallyOf(in.Func.FullName(), in.Func.File.Path)
		for _, anywhere := range []string{"schema", "ordering", "caching"} {
			delete(t, anywhere)
		}
		if t.best().score >= 3 || in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Lock, effect.Send, effect.Sync, effect.Begin, effect.Commit, effect.Ack) || e.Is(effect.Network...)
		}) != nil {
			signs++
		}
	}
	const oneIn = 6
	return signs*oneIn >= len(pkg.Funcs())
}

var (
	readmeFile   = regexp.MustCompile(`(?i)^readme(\.(md|rst|txt|adoc))?$`)
	manifestFile = regexp.MustCompile(`^(go\.mod|package\.json|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|requirements\.txt|pom\.xml|build\.gradle(\.kts)?)$`)
	addresses    = regexp.MustCompile(`https?://\S+|<[^>\n]*>`)
	systemWords  = phrase.List("distributed, cluster*, server*, service*, microservice*, database*, queue*, replica*, broker*, storage, proxy, worker*, scalable, availability, " +
		"backend, jobs, consensus, raft, transaction*, messaging, tenant*, multitenant, scheduler, gateway, websocket*, durable, persistent, fault, failover, kubernetes, kafka, redis, postgres*")
	systemLibraries = phrase.List("redis, ioredis, jedis, kafka*, rdkafka, sarama, grpc*, tonic, postgres*, pgx, pg, psycopg*, asyncpg, mysql*, sqlx, sqlalchemy, mongo*, pymongo, amqp*, rabbitmq, pika, " +
		"nats, etcd, zookeeper, raft, rocksdb, celery, bullmq, sqs, dynamodb, cassandra, prisma, typeorm, gorm, hibernate")
)

// serves reports whether a project's README opens with the words of such a system, or its manifest names a client of one.
func serves(tree *source.Tree) bool {
	// Further down, "distributed" is mostly about the licence.
	const opening, firstWords, leastWords = 4000, 40, 3
	entries, _ := fs.ReadDir(tree.FS, ".")
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		isReadme := readmeFile.MatchString(entry.Name())
		if !isReadme && !manifestFile.MatchString(entry.Name()) {
			return false
		}
		text, _ := tree.Text(entry.Name())
		text = addresses.ReplaceAll(text, nil)
		if !isReadme {
			return systemLibraries.In(phrase.Words(string(text)))
		}
		words, found := phrase.Words(string(text[:min(len(text), opening)])), map[string]bool{}
		if slices.Contains(words[:min(len(words), firstWords)], "distributed") {
			return true
		}
		for _, i := range systemWords.Find(words) {
			found[phrase.Stem(words[i])] = true
		}
		return len(found) >= leastWords
	})
}
