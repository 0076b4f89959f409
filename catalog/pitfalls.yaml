# "promises" are the phrases of a claim that the pitfall would break. "tests" are those of a test that is aimed at it.
# Phrases match as in categories.yaml. A "trigger" outranks the one in families.yaml.
- name: lost-update
  summary: Two callers read the same value, each changes its copy, and the later write erases the earlier one.
  provoke: Have many callers add one to the same key at once, and compare the total with the number that succeeded.
  promises: [lost update*, update is lost, updates are never lost, atomic*, concurrent*, thread safe, threadsafe, goroutine safe, concurrency safe, overwrit*, overdraw*, oversell*,
    oversold, negative, linearizab*, serializab*, only one, at most one, exactly one]
  tests: [concurren*, parallel*, race, races, racing, lost update*, atomic*, contention, contended]
- name: stale-follower-read
  summary: A replica that is behind answers a read, so a client sees its own write vanish.
  provoke: Delay replication to one replica, write through the leader, and read from that replica at once.
  promises: [stale, linearizab*, read your, read after write, latest, up to date, most recent, strongly consistent, strong consistency]
  tests: [stale, lagging, follower read*, read your]
- name: replica-divergence
  summary: Replicas apply different operations, or the same ones in another order, and never agree again.
  provoke: Cut off one replica under writes, heal, wait for quiet, and compare every replica's state.
  promises: [replica*, follower*, converg*, diverg*, same data, same state, same order, committed, backwards, regress*, monotonic*]
  tests: [converg*, diverg*, catch up, catches up, out of order, stale, regress*, backwards, partition*]
- name: linearizability-under-skew
  summary: Reads or writes are ordered by clocks that disagree, so a later operation seems to come first.
  provoke: Shift one node's clock both ways during reads and writes, and check the history.
  promises: [linearizab*, clock*, skew*, timestamp*, strongly consistent, real time order]
  tests: [skew*, clock*, drift*]
- name: lost-acknowledgement
  summary: A caller is told that its work is safe before it is, and a crash in between loses it.
  provoke: Kill the process right after each acknowledgement, recover, and look for everything acknowledged.
  promises: [ack, acks, acked, acknowledg*, durab*, lost, lose, loses, losing, data loss, at least once, surviv*, persist*, fsync*, synced, flushed, on disk, to disk,
    stable storage, crash*, delivered, dropped, drops]
  tests: [crash*, restart*, reopen*, kill*, redeliver*, not lost, never lost, surviv*, durab*, write fail*, store fail*, save fail*, not ack*]
- name: membership-race
  summary: A member joins or leaves while work is being assigned, and some work ends with two owners or none.
  provoke: Add and remove members without pause under load, then compare their views and count each item's owners.
  promises: [member*, rebalanc*, join*, leave*, leaving, the ring, peer*, owner*, assigned, decommission*]
  tests: [rebalanc*, join*, leave*, leaving, churn*, remov*]
- name: divergence-after-crash
  summary: After a crash the recovered state is neither the old one nor the new one.
  provoke: Crash at every write and sync in turn, dropping unsynced data, and compare the recovered state with the acknowledged one.
  promises: [crash*, durab*, power loss, power fail*, surviv*, corrupt*, torn, half written, partial*, atomic*, fsync*, synced, stable storage, on disk, to disk, data loss,
    lost, lose, loses, losing, recover*]
  tests: [crash*, kill*, power, torn, recover*, surviv*]
- name: migration-under-traffic
  summary: During a roll-out the old and the new version run side by side, and one cannot read what the other writes.
  provoke: Write with each version and read with the other, before, during and after the migration.
  promises: [compatib*, upgrad*, downgrad*, migrat*, downtime, rolling, roll back, rolled back, older, old version*, previous version*, old client*, mixed version*]
  tests: [compat*, upgrad*, downgrad*, legacy, old format, old version*, previous version*, mixed version*]
- name: reused-id
  summary: An id or sequence number is handed out again, after a restart or by another node, and two things become one.
  provoke: Allocate from several callers, restart halfway, and look for repeats.
  promises: [unique, reuse*, monotonic*, strictly increasing, sequence number*, same id, collid*, collision*]
  tests: [unique*, reuse*, collid*, collision*]
- name: lost-watch-event
  summary: A watcher misses an event, or sees one twice, around a reconnect or a full buffer.
  provoke: Publish numbered events while a watcher stalls and reconnects, and look for holes and repeats.
  promises: [miss, missed, misses, every event, every message, every change, every update, every request, every subscriber, every watcher, all subscribers, all events, all messages,
    delivered, dropped, drops, lost, lose, loses, notified, at least once, exactly once, reply, answered, a response]
  tests: [miss*, drop*, full, slow, overflow*, reconnect*]
- name: non-atomic-write
  trigger: fault
  summary: Writes that belong together go to two shards, stores or transactions, and only some of them land.
  provoke: Fail each write in turn, and check that all of them took effect or none did.
  promises: [atomic*, all or nothing, transaction*, together, partial*, acid, rolled back, balance*]
  tests: [atomic*, rollback*, roll back, rolls back, rolled back, partial*, all or nothing]
- name: clock-dependent-safety
  summary: Safety rests on a wall clock, which can jump, pause or differ between nodes.
  provoke: Step the clock forwards and back, and pause the process for longer than the time-out.
  promises: [clock*, skew*, drift*, expir*, ttl, deadline*]
  tests: [clock*, skew*, drift*]
- name: quota-divergence
  summary: Nodes disagree on a permission or a quota, so one allows what another has refused.
  provoke: Revoke a right or use up a quota on one node, then try every other node and path.
  promises: [quota*, rate limit*, revok*, permission*, unauthori*, exceed*, limit is, limits are]
  tests: [quota*, revok*, exceed*, over limit]
- name: lease-expiry-under-contention
  summary: A holder pauses past its lease, another takes over, and both act.
  provoke: Pause the holder for longer than its lease while others compete, then let it go on.
  promises: [lease*, holder*, expir*, fenc*, renew*, at a time, mutual exclusion, two workers, one worker, only one, at most one, exactly one]
  tests: [expir*, takeover, take over, takes over, fenc*, stolen, steal*, renew*]
- name: cold-cache-idempotency
  summary: The record of what was already done is lost or written too early, so a repeat is applied again or wrongly refused.
  provoke: Repeat a request after a failure halfway, after a restart, and on another node.
  promises: [idempot*, exactly once, at least once, at most once, duplicat*, dedup*, twice, more than once, only once, safe to retry, safely retried, retried]
  tests: [idempot*, duplicat*, dedup*, twice, redeliver*, retr*, replay*]
- name: head-of-line-blocking
  summary: One item that cannot be sent holds up everything behind it in an outbox or queue.
  provoke: Put one item that always fails at the front, and check that the rest still arrive.
  promises: [head of line, poison*, block*, stall*, hold up, holds up, slow, independent*]
  tests: [poison*, head of line, block*, stall*, slow]
- name: deadlock
  summary: A caller waits while it holds what the others need, so all of them stop.
  provoke: Stall the thing that it waits for while others call in, and give every call a deadline.
  promises: [block, blocks, blocked, blocking, nonblocking, deadlock*, hang, hangs, stall*, stuck, slow, slows, hold up, holds up, returns immediately, returns at once, returns promptly]
  tests: [deadlock*, block*, hang*, stall*, slow, reentran*, stuck]
- name: data-race
  summary: Two threads use the same memory with no order between them, and at least one writes.
  provoke: Call the readers and the writers from several threads at once, under a race detector.
  promises: [concurrent*, thread safe, threadsafe, goroutine safe, concurrency safe, race, races, simultaneous*, multiple goroutines, multiple threads, any goroutine, any thread,
    many goroutines, safe to share, mutual exclusion]
  tests: [concurren*, parallel*, race, races, racing, thread safe]
- name: stuck-waiter
  trigger: input
  summary: Somebody waits for an answer that will never come.
  provoke: Stop, cancel or fail the other side while callers wait, and give every call a deadline.
  promises: [forever, for ever, indefinitely, hang, hangs, stuck, block, blocks, blocked, blocking, nonblocking, cancel*, the context is, ctx is, time out, times out, deadline*,
    every request, every call, every caller, every message, a reply, a response, answered, returns promptly, pending]
  tests: [cancel*, hang*, stuck, unblock*, block*, timeout*, times out, after close, after stop, during close, during shutdown, pending]
- name: retry-storm
  summary: Retries have no limit or pause, or none at all, and a short fault becomes a long outage.
  provoke: Fail the call once, then always, and count the attempts and the time between them.
  promises: [retry*, retrie*, backoff, back off, backs off, attempt*, gives up, give up, reconnect*]
  tests: [gives up, give up, exhaust*, max retr*, max attempt*, zero retr*, no retr*, bounded, budget, always fail*, backoff]
- name: resource-leak
  trigger: input
  summary: A connection, file, timer or thread outlives its use, mostly on a path that fails.
  provoke: Fail each step of start-up in turn, stop, and count what is still open or running.
  promises: [leak*, releas*, cleaned up, cleans up, left running, stops all, closes all, waits for all, graceful*, shutdown, shut down, shuts down, drain*]
  tests: [leak*, releas*, cleanup, cleans up]
- name: swallowed-failure
  trigger: fault
  summary: A step fails, nobody is told, and the work counts as done.
  provoke: Make that one step fail, and check that the caller learns of it or the work is done later.
  promises: [silently, errors are, error is, failures are, failure is, reported, lost, lose, loses, losing, data loss, durab*, at least once, dropped]
  tests: [error*, err, fail*]
- name: stale-cache
  summary: The source changes and a cached copy does not.
  provoke: Read, write by every path, and read again, also while other readers fill the cache.
  promises: [stale, cache*, caching, invalidat*, old value, latest, up to date, most recent, read your, read after write, fresh]
  tests: [stale, invalidat*, after update, after write, after delete, fresh, evict*]
- name: cross-tenant-leak
  summary: A query or key leaves out the tenant, so one customer reaches another's data.
  provoke: Give two tenants the same ids, and try every path as each of them.
  promises: [tenant*, customer*, another user*, other users, another account*, other account*, organi*, namespace*, workspace*, its own, their own]
  tests: [cross tenant, other tenant*, another tenant*, two tenants, tenants, isolat*, cross org*, other org*, another org*]
- name: starvation
  summary: One heavy caller takes the capacity, and light ones wait without end.
  provoke: Flood from one caller, and measure what a second, light caller gets.
  promises: [starv*, fair*, noisy, monopoli*, quota*, rate limit*, throttl*, crowd out, its share, at most, no more than, exceed*, backpressure]
  tests: [starv*, fair*, noisy, flood*, throttl*, limit*]
- name: reordering
  trigger: input
  summary: Items overtake each other between being accepted and being applied.
  provoke: Number the items, delay some of them, and check the order in which they come out.
  promises: [order, ordered, ordering, reorder*, fifo, first in, sorted, monotonic*, increasing, sequential*, overtak*]
  tests: [order, ordered, ordering, reorder*, fifo, sorted, shuffl*]
- name: split-brain
  summary: Two nodes both act as the leader, or none can become one.
  provoke: Partition the leader from the majority under writes, also into equal halves, and heal.
  promises: [leader*, quorum*, majority, split brain, elect*, vote*, voting, linearizab*, primary]
  tests: [partition*, split brain, split vote, stale term, old leader, stale leader, deposed, even, tie, minority, not leader]
- name: stuck-state
  trigger: input
  summary: Something enters a state that no path leaves, or that some guard does not know.
  provoke: Drive it into each state, then try every operation, and check that it can still finish.
  promises: [stuck, eventually, forever, for ever, indefinitely, recover*, resum*, progress]
  tests: [stuck, recover*, resum*, again, reset*]
- name: duplicate-effect
  trigger: input
  summary: A request that succeeded is sent again because its reply was lost, and takes effect twice.
  provoke: Drop the reply after the work is done, let the caller retry, and count the effects.
  promises: [idempot*, exactly once, at most once, duplicat*, dedup*, twice, more than once, only once, double, safe to retry, safely retried, safe to repeat]
  tests: [idempot*, duplicat*, dedup*, twice, exactly once, only once, double, lost reply, lost response]
