# How a sentence is known for a promise, and of which category. Where two fit equally, the earlier one wins.
# A phrase matches whole words, in any case and with any punctuation between them; a trailing * matches any ending.
# One of "promises" is enough by itself. One of "terms" must be said of something ("reads are linearizable").
# One of "topics" needs a word such as never, always or guarantees.
# An entry of "together" needs one phrase from each of its lists, anywhere in the sentence; put the rarest list first.
# A claim gets hypotheses from those "pitfalls" whose own phrases it has, or else from the first. "gravity" ranks claims.
- name: boundary
  summary: One tenant's data and actions stay apart from another's.
  gravity: 5
  pitfalls: [cross-tenant-leak, quota-divergence]
  promises: [tenant isolat*, tenants are isolated, isolated per tenant, scoped to the tenant, scoped to a tenant, scoped by tenant,
    scoped per tenant, tenant scoped, only see its own, only sees its own, only see their own, only access their own]
  topics: [tenant*, another customer*, other customer*, another user s, other users, another account*, other account*, another organi*,
    other organi*, across namespaces, another namespace*, other namespace*, another workspace*, other workspace*, unauthori*]
- name: fairness
  summary: Capacity is shared, so that one caller cannot crowd out the others.
  gravity: 3
  pitfalls: [starvation, quota-divergence, head-of-line-blocking]
  promises: [fair share, fairly between, fairly among, fairly across, served fairly, scheduled fairly, shared fairly, starvation free,
    without starving, no starvation, is rate limited, are rate limited]
  terms: [fair queu*, fair schedul*]
  topics: [starv*, fair, fairly, fairness, noisy, monopoli*, quota*, rate limit*, throttl*, crowd out, its share]
- name: idempotency
  summary: Doing something twice has the effect of doing it once.
  gravity: 4
  pitfalls: [duplicate-effect, racing-insert, cold-cache-idempotency]
  promises: [idempotently, no duplicate*, without duplicat*, is deduplicated, are deduplicated, safe to retry, safely retried,
    safely be retried, safe to call multiple times, safe to call more than once, safe to call twice, safe to repeat, duplicates are ignored,
    duplicates are dropped, is a no op if, are no ops, twice is safe]
  terms: [idempotent, exactly once, at most once]
  together:
    - - [update or insert, insert or update, create or update, update or create]
    - - [at most one, only one, exactly one, a single]
      - [is created, is inserted, is enqueued, is queued, can exist, exists, is stored, is kept]
      - [per, for each, same key, same id, given key]
  topics: [twice, duplicat*, dedup*, more than once, only once, double charg*, double count*, double appl*, double spend*, idempotency,
    same request]
- name: durability
  summary: What was acknowledged survives a crash.
  gravity: 5
  pitfalls: [lost-acknowledgement, divergence-after-crash]
  promises: [is durable, are durable, durably, no data loss, without data loss, without losing, zero data loss, survive a crash,
    survives a crash, survive crashes, survives crashes, survive a restart, survives a restart, survive restarts, survives restarts,
    survive a power, survives a power, survive power, survives power, survive process, survives process, persisted before, synced before,
    fsynced before, on disk before, to disk before, to disk when, on disk when, to stable storage]
  terms: [at least once, crash safe, crash consistent]
  topics: [durab*, crash*, lost, lose, loses, losing, data loss, persist*, fsync*, synced, flushed, on disk, to disk, power fail*,
    power loss, surviv*, dropped, drops]
- name: ordering
  summary: Things are seen in a stated order.
  gravity: 3
  pitfalls: [reordering, reused-id]
  promises: [totally ordered, strictly ordered, delivered in order, processed in order, applied in order, arrive in order, arrives in order,
    executed in order, handled in order, run in order, returned in order, in the order they, in the order in which, in the order that they,
    in the same order, preserve order*, preserves order*, preserve the order*, preserves the order*, order is preserved,
    ordering is preserved, in publish order, in sorted order, in ascending order, in insertion order]
  terms: [fifo, first in first out, total order*, monotonically, strictly increasing, sorted by, ordered by]
  together:
    - - [order, oldest first]
      - [are admitted, are delivered, are processed, are applied, are executed, are dispatched, are dequeued, are fetched, are sent,
        are written, are published, are committed, are served, are started]
  topics: [out of order, reorder*, ordered, ordering, monotonic*, backwards, backward in, regress, regresses, overtak*, sorted, decreas*]
- name: membership
  summary: Members agree on who belongs, and on who does what.
  gravity: 4
  pitfalls: [membership-race]
  promises: [exactly one member, exactly one owner, exactly one consumer, without losing quorum]
  topics: [membership, member, members, rebalanc*, join the cluster, joins the cluster, leave the cluster, leaves the cluster,
    join the group, joins the group, leave the group, leaves the group, the ring, decommission*, removed node*, new node*]
- name: isolation
  summary: Concurrent operations do not see or spoil each other's unfinished work.
  gravity: 3
  pitfalls: [data-race, non-atomic-write, lost-update]
  promises: [safe for concurrent, safe for use by multiple, safe for simultaneous, safe to call concurrently, safe to use concurrently,
    safe to call from multiple, safe to use from multiple, safe to call from any, safe to share, be called concurrently,
    be used concurrently, is serializable, are serializable, strictly serializable, strict serializab*, is atomic, are atomic, atomically,
    all or nothing, acid compliant, in one transaction, in a single transaction]
  terms: [thread safe, threadsafe, goroutine safe, concurrency safe, concurrent safe, race free, snapshot isolation, acid transaction*,
    mutual exclusion]
  topics: [concurrent*, races, uncommitted, partial write*, partially, half written, torn, interleav*, lost update*, simultaneous*,
    isolated]
- name: liveness
  summary: Something good does happen; nothing waits for ever.
  gravity: 2
  pitfalls: [stuck-waiter, deadlock, missed-release, retry-storm, lost-watch-event]
  promises: [without blocking, deadlock free, will eventually, is eventually, are eventually, returns immediately, returns at once,
    returns promptly, automatically retr*, retried automatically, automatically reconnect*, reconnects automatically, gives up after,
    retried up to, retries up to, retried at most, retries at most, until the context is, or the context is, or ctx is, until ctx is]
  terms: [non blocking, nonblocking, lock free, wait free]
  together:
    - - [slot, slots, permit, permits, lease, leases, reservation]
      - [releases, frees, is released, are released, is freed, are freed, gives back]
      - [completion, completes, finishes, failure, fails, cancel*, crash*, dies, exits, error, errors, panics, times out]
  topics: [block, blocks, blocked, deadlock*, hang, hangs, stall*, stuck, forever, for ever, indefinitely, progress, eventually, delivered,
    retried, retries, retry, elected, terminat*, slow, gets a reply, get a reply, answered]
- name: safety
  summary: Something bad never happens.
  gravity: 4
  pitfalls: [lost-update, limit-overrun, stale-state-check, double-claim, split-brain, lease-expiry-under-contention, stale-cache,
    stale-follower-read, replica-divergence, linearizability-under-skew, clock-dependent-safety]
  promises: [sequentially consistent, at most one leader, only one leader, exactly one leader, one leader at a time, at most one holder,
    only one holder, one holder at a time, one worker at a time, one process at a time, one owner at a time, read your own writes,
    is invalidated, are invalidated, can be the leader at a time, only one can]
  terms: [linearizab*, strongly consistent, strong consistency, read after write, read your writes]
  together:
    - - [at a time, at the same time, at once, concurrently, simultaneously, in flight, in parallel]
      - [at most, no more than, never more than, never exceed*, only one, only a single, cap how many, caps how many, limit how many,
        limits how many, bounds how many, caps the number, limits the number, bounds the number, maximum number of]
    - - [cannot be, can t be, will not be, won t be, is never, are never, can only be]
      - [updated, modified, edited, cancelled, canceled, deleted, overwritten, rescheduled, resumed, claimed, fetched, evicted]
      - [already, active, running, completed, finished, finalized, terminal, in progress, in use, started, locked]
    - - [one worker, one consumer, a single worker, a single consumer, two workers, two consumers]
      - [exactly one, only one, at most one, never]
      - [claim*, fetch*, picked up, pick up, processed, delivered, receive*, handed]
  topics: [stale, consisten*, inconsisten*, corrupt*, diverg*, converg*, split brain, two leaders, quorum, majority, overwrit*, negative,
    overdraw*, oversell*, oversold, latest, up to date, most recent, old value, leases, expired, invalidat*, invariant, replicas, holder,
    holders, hold a lease, holds a lease, hold the lease, holds the lease, same lease, one leader]
- name: performance
  summary: Latency, throughput or memory stay within a bound.
  gravity: 1
  pitfalls: [overload]
  promises: [99th percentile, sub millisecond, bounded memory, constant memory, scales linearly, requests per second, messages per second,
    writes per second, ops per second, operations per second]
  terms: [p99, p95, p999, constant time]
  topics: [latenc*, throughput, milliseconds, unbounded, bounded, memory use, memory usage, backpressure, back pressure]
- name: operational
  summary: The system can be started, stopped, upgraded and watched without harm.
  gravity: 2
  pitfalls: [resource-leak, migration-under-traffic]
  promises: [zero downtime, without downtime, no downtime, backward compatible, backwards compatible, forward compatible, wire compatible,
    shuts down gracefully, gracefully shuts, gracefully stops, waits for all, waits for in flight, releases all, stops all, closes all]
  terms: [rolling upgrade*, rolling restart*, rolling deploy*, graceful shutdown]
  topics: [upgrad*, downgrad*, compatib*, roll back, rolled back, older version*, old version*, previous version*, older client*,
    old client*, shutdown, shut down, shuts down, leak*, drain*, released, cleaned up, left running, migration, migrations]
