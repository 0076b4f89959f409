# "promises" are the phrases of a claim that the pitfall would break, "tests" those of a test that is aimed at it, and
# "keepers" those of a function that guards against it. Phrases match as in categories.yaml.
# "family" lends its experiment, of which a pitfall may replace any part.
# "comments" marks those for which a new promise with no test is worth a comment.
# "variant" picks the skeleton of a promise's scenario; "outline" means that the family's stock test has another oracle.
- name: lost-update
  summary: Two callers read the same value, each changes its copy, and the later write erases the earlier one.
  provoke: Have many callers add one to the same key at once, and compare the total with the number that succeeded.
  surface: concurrency
  when: two callers change the same thing at once
  comments: true
  family: concurrent-callers
  variant: outline
  workload: Eight callers change one key through {function} at once.
  faults: Callers pause at random points, so that one reads while another is between its read and its write.
  landed: The count of calls that overlapped another.
  oracle: The final state shows every change that was reported as done.
  promises: [lost update*, update is lost, updates are never lost, atomic*, concurrent*, thread safe, threadsafe, goroutine safe, concurrency safe, overwrit*, overdraw*, oversell*,
    oversold, negative, linearizab*, serializab*, only one, at most one, exactly one]
  tests: [concurren*, parallel*, race, races, racing, lost update*, atomic*, contention, contended]
- name: stale-follower-read
  summary: A replica that is behind answers a read, so a client sees its own write vanish.
  provoke: Delay replication to one replica, write through the leader, and read from that replica at once.
  surface: replication
  when: a replica that is behind answers a read
  family: leader-change
  variant: outline
  attack: latency
  workload: A client writes through the leader, then at once reads from each replica through {function}.
  faults: Replication to one replica is delayed.
  landed: The count of reads that reached a replica while it was behind.
  oracle: No read returns less than its client has written or seen.
  promises: [stale, linearizab*, read your, read after write, latest, up to date, most recent, strongly consistent, strong consistency]
  tests: [stale, lagging, follower read*, read your]
- name: replica-divergence
  summary: Replicas apply different operations, or the same ones in another order, and never agree again.
  provoke: Cut off one replica under writes, heal, wait for quiet, and compare every replica's state.
  surface: replication
  when: a replica is cut off and comes back
  family: leader-change
  promises: [replica*, follower*, converg*, diverg*, same data, same state, same order, committed, backwards, regress*, monotonic*]
  tests: [converg*, diverg*, catch up, catches up, out of order, stale, regress*, backwards, partition*]
- name: linearizability-under-skew
  summary: Reads or writes are ordered by clocks that disagree, so a later operation seems to come first.
  provoke: Shift one node's clock both ways during reads and writes, and check the history.
  surface: consensus
  when: the clocks of the nodes disagree
  family: leader-change
  variant: outline
  attack: time-skew
  faults: One node's clock is moved ahead, then back.
  landed: The offset that each node reports.
  oracle: One order explains all results.
  needs: [A clock for each node that the test can move]
  promises: [linearizab*, clock*, skew*, timestamp*, strongly consistent, real time order]
  tests: [skew*, clock*, drift*]
- name: lost-acknowledgement
  summary: A caller is told that its work is safe before it is, and a crash in between loses it.
  provoke: Kill the process right after each acknowledgement, recover, and look for everything acknowledged.
  surface: persistence
  when: the process dies right after it acknowledges
  comments: true
  family: crash-recovery
  keepers: [ack*, commit*, write, append, put, save*, flush*, sync*]
  promises: [ack, acks, acked, acknowledg*, durab*, lost, lose, loses, losing, data loss, at least once, surviv*, persist*, fsync*, synced, flushed, on disk, to disk,
    stable storage, crash*, delivered, dropped, drops]
  tests: [crash*, restart*, reopen*, kill*, redeliver*, not lost, never lost, surviv*, durab*, write fail*, store fail*, save fail*, not ack*]
- name: membership-race
  summary: A member joins or leaves while work is being assigned, and some work ends with two owners or none.
  provoke: Add and remove members without pause under load, then compare their views and count each item's owners.
  surface: membership
  when: a member joins or leaves while work is handed out
  family: leader-change
  variant: outline
  attack: infrastructure
  workload: Work is assigned through {function} among three or more members.
  faults: Members join and leave without pause.
  landed: The count of changes that came during an assignment.
  oracle: Once it is quiet, all members have the same view and each item has one owner.
  model: membership table
  checker: --checker convergence
  promises: [member*, rebalanc*, join*, leave*, leaving, the ring, peer*, owner*, assigned, decommission*]
  tests: [rebalanc*, join*, leave*, leaving, churn*, remov*]
- name: divergence-after-crash
  summary: After a crash the recovered state is neither the old one nor the new one.
  provoke: Crash at every write and sync in turn, dropping unsynced data, and compare the recovered state with the acknowledged one.
  surface: persistence
  when: the process dies in the middle of a write
  comments: true
  family: crash-recovery
  promises: [crash*, durab*, power loss, power fail*, surviv*, corrupt*, torn, half written, partial*, atomic*, fsync*, synced, stable storage, on disk, to disk, data loss,
    lost, lose, loses, losing, recover*]
  tests: [crash*, kill*, power, torn, recover*, surviv*]
- name: migration-under-traffic
  summary: During a roll-out the old and the new version run side by side, and one cannot read what the other writes.
  provoke: Write with each version and read with the other, before, during and after the migration.
  surface: schema
  when: the old and the new version run side by side
  family: mixed-formats
  promises: [compatib*, upgrad*, downgrad*, migrat*, downtime, rolling, roll back, rolled back, older, old version*, previous version*, old client*, mixed version*]
  tests: [compat*, upgrad*, downgrad*, legacy, old format, old version*, previous version*, mixed version*]
- name: reused-id
  summary: An id or sequence number is handed out again, after a restart or by another node, and two things become one.
  provoke: Allocate from several callers, restart halfway, and look for repeats.
  surface: ordering
  when: ids are handed out across a restart
  family: crash-recovery
  variant: outline
  workload: Several callers take ids through {function}.
  oracle: No id is handed out twice, and none is lower than one from before the restart.
  promises: [unique, reuse*, monotonic*, strictly increasing, sequence number*, same id, collid*, collision*]
  tests: [unique*, reuse*, collid*, collision*]
- name: lost-watch-event
  summary: A watcher misses an event, or sees one twice, around a reconnect or a full buffer.
  provoke: Publish numbered events while a watcher stalls and reconnects, and look for holes and repeats.
  surface: messaging
  when: a receiver stalls or reconnects
  family: duplicate-delivery
  variant: outline
  attack: dependency-failure
  workload: Numbered events go through {function} to a receiver that notes each.
  faults: The receiver stalls until its buffer is full, and its connection is cut and restored.
  landed: The count of events sent while the receiver was away.
  oracle: The numbers that arrive have no gap that the receiver was not told of.
  checker: --checker no-lost-ack
  needs: []
  promises: [miss, missed, misses, every event, every message, every change, every update, every request, every subscriber, every watcher, all subscribers, all events, all messages,
    delivered, dropped, drops, lost, lose, loses, notified, at least once, exactly once, reply, answered, a response]
  tests: [miss*, drop*, full, slow, overflow*, reconnect*]
- name: non-atomic-write
  summary: Writes that belong together go to two shards, stores or transactions, and only some of them land.
  provoke: Fail each write in turn, and check that all of them took effect or none did.
  surface: persistence
  when: one of its steps fails halfway
  family: crash-recovery
  variant: outline
  attack: error
  workload: "{function} runs on a known state, while a second client reads all that it changes."
  faults: Each write[ to {store}] fails in turn.
  landed: The count of writes that were made to fail.
  oracle: The reader, and the state afterwards, show all of the change or none of it.
  needs: [A way to fail a chosen write]
  promises: [atomic*, all or nothing, transaction*, together, partial*, acid, rolled back, balance*]
  tests: [atomic*, rollback*, roll back, rolls back, rolled back, partial*, all or nothing]
- name: clock-dependent-safety
  summary: Safety rests on a wall clock, which can jump, pause or differ between nodes.
  provoke: Step the clock forwards and back, and pause the process for longer than the time-out.
  surface: leases
  when: the clock jumps or the process pauses
  family: lease-expiry
  variant: outline
  workload: "{function} runs just before, at and just after the time of expiry."
  faults: The clock steps forwards and back between two calls.
  landed: The count of steps that crossed the time of expiry.
  oracle: Nothing is used after it has expired, or dropped before.
  promises: [clock*, skew*, drift*, expir*, ttl, deadline*]
  tests: [clock*, skew*, drift*]
- name: quota-divergence
  summary: Nodes disagree on a permission or a quota, so one allows what another has refused.
  provoke: Revoke a right or use up a quota on one node, then try every other node and path.
  surface: fairness
  when: the same caller comes in through two nodes
  family: noisy-neighbour
  variant: outline
  workload: One caller uses {function} through every node at once.
  faults: Its right is revoked, or its quota used up, on one node only.
  landed: The first refusal.
  oracle: After one node has refused, no other allows.
  promises: [quota*, rate limit*, revok*, permission*, unauthori*, exceed*, limit is, limits are]
  tests: [quota*, revok*, exceed*, over limit]
- name: lease-expiry-under-contention
  summary: A holder pauses past its lease, another takes over, and both act.
  provoke: Pause the holder for longer than its lease while others compete, then let it go on.
  surface: leases
  when: a holder pauses past its lease
  comments: true
  family: lease-expiry
  keepers: [acquire*, renew*, lock, grant*]
  promises: [lease*, holder*, expir*, fenc*, renew*, at a time, mutual exclusion, two workers, one worker, only one, at most one, exactly one]
  tests: [expir*, takeover, take over, takes over, fenc*, stolen, steal*, renew*]
- name: cold-cache-idempotency
  summary: The record of what was already done is lost or written too early, so a repeat is applied again or wrongly refused.
  provoke: Repeat a request after a failure halfway, after a restart, and on another node.
  surface: idempotency
  when: the repeat comes after a restart
  family: duplicate-delivery
  variant: outline
  attack: infrastructure
  workload: Each request goes through {function} twice.
  faults: The process restarts between the two, or the second goes to another node.
  landed: The count of repeats that met a fresh process.
  oracle: The state is that of one delivery of each request.
  needs: [A way to restart on the same data]
  promises: [idempot*, exactly once, at least once, at most once, duplicat*, dedup*, twice, more than once, only once, safe to retry, safely retried, retried]
  tests: [idempot*, duplicat*, dedup*, twice, redeliver*, retr*, replay*]
- name: head-of-line-blocking
  summary: One item that cannot be sent holds up everything behind it in an outbox or queue.
  provoke: Put one item that always fails at the front, and check that the rest still arrive.
  surface: messaging
  when: the item at the front always fails
  family: noisy-neighbour
  variant: outline
  trigger: fault
  attack: error
  workload: Numbered items go through {function}.
  faults: The first item fails every time.
  landed: The count of attempts at that item.
  oracle: All the other items arrive.
  needs: []
  promises: [head of line, poison*, block*, stall*, hold up, holds up, slow, independent*]
  tests: [poison*, head of line, block*, stall*, slow]
- name: deadlock
  summary: A caller waits while it holds what the others need, so all of them stop.
  provoke: Stall the thing that it waits for while others call in, and give every call a deadline.
  surface: concurrency
  when: something that it waits for stalls
  family: concurrent-callers
  variant: outline
  oracle: Every other call returns within the tier's time.
  promises: [block, blocks, blocked, blocking, nonblocking, deadlock*, hang, hangs, stall*, stuck, slow, slows, hold up, holds up, returns immediately, returns at once, returns promptly]
  tests: [deadlock*, block*, hang*, stall*, slow, reentran*, stuck]
- name: data-race
  summary: Two threads use the same memory with no order between them, and at least one writes.
  provoke: Call the readers and the writers from several threads at once, under a race detector.
  surface: concurrency
  when: several threads call at once
  family: concurrent-callers
  variant: races
  faults: Callers pause at random points.
  landed: The count of calls that overlapped another.
  oracle: The race detector stays silent, and every call returns.
  promises: [concurrent*, thread safe, threadsafe, goroutine safe, concurrency safe, race, races, simultaneous*, multiple goroutines, multiple threads, any goroutine, any thread,
    many goroutines, safe to share, mutual exclusion]
  tests: [concurren*, parallel*, race, races, racing, thread safe]
- name: stuck-waiter
  summary: Somebody waits for an answer that will never come.
  provoke: Stop, cancel or fail the other side while callers wait, and give every call a deadline.
  surface: lifecycle
  when: the other side stops or never answers
  family: stop-during-work
  variant: outline
  trigger: input
  oracle: Every call returns within the tier's time.
  promises: [forever, for ever, indefinitely, hang, hangs, stuck, block, blocks, blocked, blocking, nonblocking, cancel*, the context is, ctx is, time out, times out, deadline*,
    every request, every call, every caller, every message, a reply, a response, answered, returns promptly, pending]
  tests: [cancel*, hang*, stuck, unblock*, block*, timeout*, times out, after close, after stop, during close, during shutdown, pending]
- name: retry-storm
  summary: Retries have no limit or pause, or none at all, and a short fault becomes a long outage.
  provoke: Fail the call once, then always, and count the attempts and the time between them.
  surface: retries
  when: the failure never ends
  family: lost-reply
  variant: outline
  faults: The call[ to {store}] fails once, and then always.
  oracle: A passing fault is survived, and a lasting one ends within the retry budget.
  promises: [retry*, retrie*, backoff, back off, backs off, attempt*, gives up, give up, reconnect*]
  tests: [gives up, give up, exhaust*, max retr*, max attempt*, zero retr*, no retr*, bounded, budget, always fail*, backoff]
- name: resource-leak
  summary: A connection, file, timer or thread outlives its use, mostly on a path that fails.
  provoke: Fail each step of start-up in turn, stop, and count what is still open or running.
  surface: lifecycle
  when: it is stopped in the middle of work
  family: stop-during-work
  variant: outline
  trigger: input
  keepers: [stop*, close*, shutdown*, drain*]
  promises: [leak*, releas*, cleaned up, cleans up, left running, stops all, closes all, waits for all, graceful*, shutdown, shut down, shuts down, drain*]
  tests: [leak*, releas*, cleanup, cleans up]
- name: swallowed-failure
  summary: A step fails, nobody is told, and the work counts as done.
  provoke: Make that one step fail, and check that the caller learns of it or the work is done later.
  surface: persistence
  when: one step fails
  family: duplicate-delivery
  variant: outline
  workload: "{function} runs on a known state."
  faults: The step in question fails once.
  landed: The count of failures that were injected.
  oracle: The caller is told, or the work is done later.
  needs: [A way to fail a chosen call]
  promises: [silently, errors are, error is, failures are, failure is, reported, lost, lose, loses, losing, data loss, durab*, at least once, dropped]
  tests: [error*, err, fail*]
- name: stale-cache
  summary: The source changes and a cached copy does not.
  provoke: Read, write by every path, and read again, also while other readers fill the cache.
  surface: caching
  when: the source changes while a copy is cached
  family: stale-cache
  promises: [stale, cache*, caching, invalidat*, old value, latest, up to date, most recent, read your, read after write, fresh]
  tests: [stale, invalidat*, after update, after write, after delete, fresh, evict*]
- name: cross-tenant-leak
  summary: A query or key leaves out the tenant, so one customer reaches another's data.
  provoke: Give two tenants the same ids, and try every path as each of them.
  surface: tenancy
  when: two tenants use the same ids
  comments: true
  family: two-tenants
  promises: [tenant*, customer*, another user*, other users, another account*, other account*, organi*, namespace*, workspace*, its own, their own]
  tests: [cross tenant, other tenant*, another tenant*, two tenants, tenants, isolat*, cross org*, other org*, another org*]
- name: starvation
  summary: One heavy caller takes the capacity, and light ones wait without end.
  provoke: Flood from one caller, and measure what a second, light caller gets.
  surface: fairness
  when: one caller floods the system
  family: noisy-neighbour
  promises: [starv*, fair*, noisy, monopoli*, quota*, rate limit*, throttl*, crowd out, its share, at most, no more than, exceed*, backpressure]
  tests: [starv*, fair*, noisy, flood*, throttl*, limit*]
- name: reordering
  summary: Items overtake each other between being accepted and being applied.
  provoke: Number the items, delay some of them, and check the order in which they come out.
  surface: ordering
  when: items arrive close together and some are delayed
  family: duplicate-delivery
  variant: outline
  trigger: input
  attack: latency
  workload: Numbered items go through {function}, many within one tick of the clock, with ids that do not sort in that order.
  faults: Some items are delayed on the way.
  landed: The count of items that were waiting at the same time.
  oracle: The numbers come out in the promised order.
  observe: Each item's number, and when it went in and came out.
  checker: --checker prefix-order
  needs: []
  promises: [order, ordered, ordering, reorder*, fifo, first in, sorted, monotonic*, increasing, sequential*, overtak*]
  tests: [order, ordered, ordering, reorder*, fifo, sorted, shuffl*]
- name: split-brain
  summary: Two nodes both act as the leader, or none can become one.
  provoke: Partition the leader from the majority under writes, also into equal halves, and heal.
  surface: consensus
  when: the leader is cut off
  comments: true
  family: leader-change
  promises: [leader*, quorum*, majority, split brain, elect*, vote*, voting, linearizab*, primary]
  tests: [partition*, split brain, split vote, stale term, old leader, stale leader, deposed, even, tie, minority, not leader]
- name: stuck-state
  summary: Something enters a state that no path leaves, or that some guard does not know.
  provoke: Drive it into each state, then try every operation, and check that it can still finish.
  surface: lifecycle
  when: it is interrupted in each of its states
  family: stop-during-work
  variant: outline
  trigger: input
  oracle: From every state, the work can still finish.
  promises: [stuck, eventually, forever, for ever, indefinitely, recover*, resum*, progress]
  tests: [stuck, recover*, resum*, again, reset*]
- name: duplicate-effect
  summary: A request that succeeded is sent again because its reply was lost, and takes effect twice.
  provoke: Drop the reply after the work is done, let the caller retry, and count the effects.
  surface: idempotency
  when: the same request comes again
  family: lost-reply
  variant: outline
  trigger: input
  workload: Each request goes through {function} twice in turn, and twice at once.
  faults: The first reply is dropped after the work is done.
  landed: The count of repeats that reached the code.
  oracle: The state is that of one delivery of each request.
  promises: [idempot*, exactly once, at most once, duplicat*, dedup*, twice, more than once, only once, double, safe to retry, safely retried, safe to repeat]
  tests: [idempot*, duplicat*, dedup*, twice, exactly once, only once, double, lost reply, lost response]
- name: limit-overrun
  summary: Two callers each see room for one more, and both take it.
  provoke: Fill all but one place, release many callers at once, and count how many hold a place.
  surface: concurrency
  when: callers compete for the last place
  comments: true
  family: concurrent-callers
  variant: bounded
  keepers: [acquire*, admit*, reserv*, take, claim*, allow, fetch*, dispatch*]
  brings: [leaked-slot]
  workload: With a limit of 2, eight callers ask for a place under one key through {function} at once, for key after key.
  faults: All callers are released together[, each on its own connection to {store}].
  landed: The count of calls that overlapped another.
  oracle: The number that hold a place is never above the limit.
  observe: Each call's key, start, end and result.
  model: counter
  checker: --checker linearizable --model counter
  needs: [At least two cores]
  promises: [at most, no more than, never more than, never exceed*, how many, maximum number, the number, at a time, at the same time, at once, concurrently, simultaneously,
    in flight, in parallel]
  tests: [limit*, cap, caps, capped, exceed*, at most, max concurren*, bound*]
- name: leaked-slot
  summary: A holder dies between taking its place and giving it back, and the place stays taken.
  provoke: Kill a holder at each step of its work, and check that those who wait are let in.
  surface: lifecycle
  when: a holder dies without giving its place back
  family: crash-recovery
  variant: outline
  keepers: [clean*, reap*, reclaim*, recover*, expir*, sweep*, releas*]
  workload: Holders fill every place while more wait; then {function} runs.
  faults: A holder is killed after it has taken its place, at each step of its work in turn.
  landed: The holder is gone, and its place is still taken[ in {store}].
  oracle: The place is freed once, a waiter gets it within the tier's time, and the limit holds throughout.
  observe: The holders and waiters before and after each kill.
  model: lease
  checker: --checker lease
  needs: [A way to kill a holder without its clean-up running]
  promises: [slot, slots, permit, permits]
  tests: [crash*, kill*, abandon*, dies, dead, orphan*, leak*]
- name: missed-release
  summary: One way out gives nothing back, or two steps both give back the same place.
  provoke: End the work in every way, also in two ways at once, and count the free places after each.
  surface: lifecycle
  when: the work ends in each possible way, or in two at once
  family: stop-during-work
  variant: outline
  trigger: input
  attack: error
  keepers: [releas*, free*]
  workload: With every place held and others waiting, one holder ends through {function}.
  faults: It ends by success, failure, cancellation and time-out in turn, and then by two of them at once.
  landed: Each way of ending was taken while others waited.
  oracle: Each ending lets in exactly one waiter.
  observe: The holders and waiters before and after each ending.
  needs: []
  promises: [slot, slots, permit, permits, reservation, releases, frees, released, freed, gives back]
  tests: [releas*, frees, freed]
- name: stale-state-check
  summary: The state is checked in one step and the write lands in a later one, after another caller has moved the state on.
  provoke: Race the write against the call that changes the state, and check that a write which came second was refused.
  surface: concurrency
  when: the state changes between the check and the write
  comments: true
  family: concurrent-callers
  variant: outline
  workload: One caller runs {function} on an item while another moves that item into the state that forbids it[, each on its own connection to {store}].
  faults: The second caller holds its change open until the first has read the old state, and then commits.
  landed: The first call began before that commit, and ended after it.
  oracle: Either the write came first and the second caller saw it, or it was refused and changed nothing.
  observe: Both calls' start, end and result, and the item afterwards.
  needs: [Two connections whose steps the test can interleave]
  promises: [already, active, running, completed, finished, finalized, terminal, in progress, in use, started, locked, cannot be, can t be, can only be]
  tests: [concurren*, race, races, racing]
- name: racing-insert
  summary: Two callers both find nothing under a key, and both insert.
  provoke: Release several callers at once on one new key, and count what is stored under it.
  surface: idempotency
  when: two callers bring the same new key at once
  comments: true
  family: concurrent-callers
  variant: claims
  workload: Eight callers run {function} with one new key at once, for key after key.
  faults: All callers are released together[, each on its own connection to {store}].
  landed: The count of calls that overlapped another.
  oracle: Exactly one call inserts for each key, and none fails.
  observe: Each call's key, start, end and result.
  model: map
  checker: --checker linearizable --model map
  needs: [At least two cores]
  promises: [or insert, or update, or create, upsert*, unique*, is created, is inserted, is enqueued, is queued, can exist, same key, at most one, only one]
  tests: [concurren*, race, races, racing, parallel*]
- name: double-claim
  summary: Two workers read the same item as free, and both take it.
  provoke: Release several workers at once on a few items, and count who got each.
  surface: concurrency
  when: several workers go for one item at once
  comments: true
  family: concurrent-callers
  variant: claims
  keepers: [claim*, fetch*, dequeue*, acquire*, take, pop]
  workload: Eight workers run {function} at once while one item is free, for item after item.
  faults: All workers are released together[, each on its own connection to {store}].
  landed: The count of calls that overlapped another.
  oracle: Exactly one worker gets each item.
  observe: Each call's start and end, and what it got.
  model: queue
  checker: --checker exactly-once
  needs: [At least two cores]
  promises: [one worker, one consumer, single worker, single consumer, two workers, two consumers, claim*, picked up]
  tests: [concurren*, race, races, racing, parallel*, contention]
- name: overload
  summary: Work arrives faster than it leaves, and waiting time or memory grows without bound.
  provoke: Offer twice the load that it can serve, and watch the bound as the backlog grows.
  surface: fairness
  when: work arrives faster than it leaves
  family: noisy-neighbour
  variant: outline
  trigger: input
  workload: Callers offer {function} twice the load that it can serve.
  faults: What it depends on answers slowly.
  landed: A backlog forms, or calls are refused.
  oracle: The stated bound holds for the whole run.
  checker: --checker slo
  needs: []
  promises: [latenc*, throughput, bounded, unbounded, memory, backpressure, back pressure, per second, percentile]
  tests: [latenc*, throughput, bounded, alloc*, load, memory]
