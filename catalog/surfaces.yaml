# What a finding on each surface falls back on. Words never cause a finding: they only say which surface one is on.
# A word matches one part of an identifier; a trailing * matches any ending. Strong words count three times.
- name: persistence
  summary: what survives a crash
  strong: [fsync*, fdatasync, wal, durab*, persist*, checkpoint*, manifest, memtable*, compaction*, unflushed, journal*, sstable*]
  words: [sync, synced, flush*, disk, commit*, compact*, snapshot*, truncat*, recover*, segment*, txn, tx, transaction*, rollback, storage, backup*, restore*, obsolete, save*, db, sql, blob*]
  pitfall: divergence-after-crash
  categories: [durability, safety]
  family: crash-recovery
  promise: What was reported as saved is still there after a crash.
  trial: kill the process at each write, then recover; everything that was reported as saved must be there
- name: replication
  summary: how copies of the data follow each other
  strong: [replica*, follower*, standby, learner*, isr]
  words: [snapshot*, applied, apply, catchup, primary, lag, slot*, mirror*, slave*, entries, lsn, matched]
  pitfall: replica-divergence
  categories: [safety, durability, ordering]
  family: leader-change
  promise: Every replica ends up with the same data.
  trial: cut a replica off under writes, then heal; all replicas must converge on the acknowledged writes
- name: consensus
  summary: who leads, and what counts as agreed
  strong: [quorum*, vote*, voting, prevote, elect, elected, election*, elector, campaign*, leadership, ballot*, majority, failover, switchover, paxos]
  words: [leader*, term, candidate*, raft, propos*, promote*, demote*, stepdown, resign*]
  pitfall: split-brain
  categories: [safety, liveness, membership]
  family: leader-change
  promise: There is at most one leader at a time, and one is elected when a majority can talk.
  trial: partition the leader under load, then heal; there must never be two leaders, and one must be elected
- name: membership
  summary: who belongs to the cluster or group
  strong: [membership, memberlist, rebalanc*, gossip*, rejoin*, topology, revocation, decommission*]
  words: [member*, join, joined, joining, leave, leaving, ring, peer*, cluster*, coordinator, heartbeat*, zone*, discover*, assignment*, assigned, shard*, generation, endpoints, instances, ingester*]
  pitfall: membership-race
  categories: [membership, liveness]
  family: leader-change
  promise: Members agree on who is in the group once it stops changing.
  trial: add and remove members under load; every member must end with the same view and no work may be orphaned
- name: retries
  summary: what is tried again, and when that stops
  strong: [retry*, retrie*, retriable, backoff*, redeliver*]
  words: [attempt*, reconnect*, requeue*, jitter, transient, temporary, resend*, redirect*, tries]
  pitfall: retry-storm
  categories: [liveness, idempotency, operational]
  family: lost-reply
  promise: A failed call is tried again a bounded number of times, and only when that is safe.
  trial: fail the call once, then always; it must succeed in the first case, and give up within its budget in the second
- name: idempotency
  summary: what happens when a request arrives twice
  strong: [idempot*, dedup*]
  words: [duplicat*, seen, unique*, nonce, replay*, processed, upsert*]
  pitfall: duplicate-effect
  categories: [idempotency, safety]
  family: duplicate-delivery
  promise: A request that arrives twice takes effect once.
  trial: deliver each request twice, also after a failure halfway; each must take effect exactly once
- name: messaging
  summary: delivery, acknowledgement and replies
  strong: [ack, acks, acked, acknowledg*, nack*, nak, publish*, redeliver*, outbox, inbox, pubsub]
  words: [message*, msg*, consum*, produce*, subscri*, unsubscri*, deliver*, topic*, queue*, enqueue*, dequeue*, reply, respond*, stream*, watch, watcher*, notif*, offset*, partition*, broker*, fetch*, pending, inflight, batch*, job*, event*]
  pitfall: lost-acknowledgement
  categories: [liveness, durability, idempotency]
  family: duplicate-delivery
  promise: Every accepted message is delivered, or its sender is told that it was not.
  trial: send a batch while the receiver fails and reconnects; every message must be delivered or reported as failed
- name: ordering
  summary: the order in which things are seen
  strong: [ordered, ordering, reorder*, fifo, monotonic*, seqno, seqnum]
  words: [sort*, sequence*, seq, revision*, rev]
  pitfall: reordering
  categories: [ordering]
  family: duplicate-delivery
  promise: Items are seen in their order.
  trial: feed the items shuffled and from several callers; they must come out in order
- name: caching
  summary: copies that can go stale
  strong: [cache*, caching, invalidat*, lru, memoiz*]
  words: [evict*, stale, ttl, memo, purge*]
  pitfall: stale-cache
  categories: [safety, isolation]
  family: stale-cache
  promise: A read after a write never returns the old value.
  trial: read, write, then read again, also concurrently; the second read must see the write
- name: leases
  summary: ownership that expires
  strong: [lease*, lessor, renew*, keepalive*, fencing, fenced]
  words: [expir*, ttl, holder, stalled, heartbeat*]
  pitfall: lease-expiry-under-contention
  categories: [safety, liveness, isolation]
  family: lease-expiry
  promise: A lease has one holder at a time, who keeps it for as long as it renews.
  trial: pause the holder past its expiry while another takes over; the two must never both act
- name: concurrency
  summary: state shared between threads
  strong: [mutex, semaphore, waitgroup, deadlock]
  words: [lock, locked, unlock*, mu, mtx, atomic*, goroutine*, thread*, concurren*, cond, wg, parallel*]
  pitfall: data-race
  categories: [safety, liveness, isolation]
  family: concurrent-callers
  promise: Concurrent callers neither corrupt shared state nor block each other for good.
  trial: call it from eight threads at once; every call must return, with a result that some serial order explains
- name: tenancy
  summary: the boundary between customers
  strong: [tenan*, multitenan*]
  words: [org, orgs, organi*, namespace*, account*, workspace*, realm*]
  pitfall: cross-tenant-leak
  categories: [boundary, isolation]
  family: two-tenants
  promise: One tenant never reads or changes another's data.
  trial: give two tenants look-alike ids; neither may see or change the other's data
- name: fairness
  summary: how capacity is shared
  strong: [limiter*, ratelimit*, throttl*, quota*, fair*, starv*, backpressure, admission]
  words: [priorit*, burst, rate, sem, concurrency, permit*, weight*, capacity, inflight]
  pitfall: starvation
  categories: [fairness, performance, liveness]
  family: noisy-neighbour
  promise: One heavy caller cannot use up the capacity that others need.
  trial: flood it from one caller; a second, light caller must still be served
- name: schema
  summary: formats that two versions must both read
  strong: [migrat*, schema*, deserializ*, serializ*]
  words: [marshal*, unmarshal*, encode*, decode*, codec, proto, protobuf, compat*, legacy, upgrade*, downgrade*]
  pitfall: migration-under-traffic
  categories: [operational, durability, safety]
  family: mixed-formats
  promise: Old and new versions can read each other's data during a roll-out.
  trial: write with one version and read with the other, both ways; nothing may be lost or misread
- name: lifecycle
  summary: starting, stopping, and giving back what was taken
  strong: [shutdown*, graceful*, teardown, lifecycle, disconnect*, drain*]
  words: [close, closed, closing, closer, stop, stopped, stopping, start, started, starting, startup, running, connect, connected, connecting, connection*, conn, conns, cancel*, dispose*, destroy*, cleanup, terminat*, release*, pool*, restart*, quit, ready, dial*, session*, init, initialize, configure, boot*, exit*]
  pitfall: resource-leak
  categories: [liveness, operational]
  family: stop-during-work
  promise: Stopping always finishes, and gives back everything that was taken.
  trial: stop it in the middle of work, and after a failed start; the stop must return and leave nothing running or held
