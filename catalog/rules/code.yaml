# A rule with no surface takes that of the code it fires in. What a rule leaves out comes from its surface.
- name: send-under-lock
  surface: concurrency
  summary: A channel operation or a wait that can block now runs while a lock is held.
  pitfall: deadlock
  categories: [liveness, fairness]
  promise: A slow receiver never blocks other callers.
- name: relock
  surface: concurrency
  summary: A lock that is not re-entrant is taken again, directly or in a callee, while it is held.
  pitfall: deadlock
  categories: [liveness]
  promise: Every call returns.
- name: call-under-lock
  surface: concurrency
  summary: A callback, a listener, a remote call or a sleep now runs while a lock is held.
  pitfall: deadlock
  categories: [liveness, performance]
  promise: A slow call never blocks other callers.
- name: lock-order
  surface: concurrency
  summary: Two locks are taken in the opposite order to another function's.
  pitfall: deadlock
  categories: [liveness]
  promise: Every call returns.
- name: lock-leak
  surface: concurrency
  summary: One path returns with a lock that the other paths release, or a goroutine ends holding one.
  pitfall: deadlock
  categories: [liveness]
  promise: Every call returns.
- name: unguarded-field
  surface: concurrency
  summary: A field is used without the lock that guards it in the rest of the package.
  categories: [safety, isolation]
- name: unsynchronized-field
  surface: concurrency
  summary: A field that no lock guards is written on one thread and used on another, one of them started by the type itself.
  categories: [safety, isolation]
- name: alias-outside-lock
  surface: concurrency
  summary: A guarded map is returned, or looped over after the unlock, without a copy.
  categories: [safety, isolation]
- name: concurrent-map-race
  surface: concurrency
  summary: A value is put into a concurrent map in two steps, or kept although another caller's got in first.
  pitfall: lost-update
  categories: [safety, isolation]
- name: send-after-close
  surface: lifecycle
  summary: A stop method closes a channel that another function may still send on.
- name: stranded-sender
  surface: lifecycle
  summary: A goroutine sends on an unbuffered channel whose only receiver can give up first.
- name: entry-left-behind
  surface: lifecycle
  summary: A call registers a way to be answered, and does not take it out when it times out or is cancelled.
- name: stop-does-not-wait
  surface: lifecycle
  summary: A stop method closes something that a goroutine of the same type uses, without waiting for that goroutine.
- name: flag-not-reset
  summary: A flag or a count is raised for the length of a call, and a failure skips the step that lowers it.
- name: check-then-create
  surface: idempotency
  summary: Something outside the process is looked up and then created, with no transaction and no thought of a rival.
- name: timing-changed
  summary: A time limit, a pause or a count of attempts in the code is at least halved or doubled.
- name: unit-twice
  summary: A constant that is a duration already is multiplied by a unit of time.
- name: arguments-swapped
  summary: Two arguments of a call each bear the name of the other's parameter.
- name: no-deadline
  surface: retries
  summary: An HTTP call that waits for ever by default is given no time limit.
  categories: [liveness]
  promise: A stalled peer makes a call fail, and never hangs it.
- name: completion-order
  surface: ordering
  summary: The results of concurrent work are returned in the order in which they finish.
- name: never-set
  summary: A duration or a channel in a struct is used, and nothing in the package gives it a value.
- name: context-nested
  surface: lifecycle
  summary: A loop derives each round's context from that of the round before.
- name: write-under-read-lock
  surface: concurrency
  summary: A guarded field is changed or sorted in place under a read lock.
  categories: [safety, isolation]
- name: check-then-act
  surface: concurrency
  summary: A lock is released between reading a field and the write that depends on it.
  pitfall: lost-update
  categories: [safety, isolation, idempotency]
  promise: No concurrent update is lost.
- name: shared-capture
  surface: concurrency
  summary: Goroutines started in a loop write one captured variable without a lock.
  categories: [safety, isolation]
- name: shared-generator
  surface: concurrency
  summary: Requests or goroutines draw from one random generator that is not safe to share.
  categories: [safety, isolation]
- name: endless-wait
  surface: concurrency
  summary: A new wait has no arm for cancellation, a time-out or shutdown.
  pitfall: stuck-waiter
  categories: [liveness]
  family: stop-during-work
  promise: No caller waits for ever.
- name: return-before-sync
  surface: persistence
  summary: A new success return, or a cleared dirty flag, comes ahead of the flush or sync.
  pitfall: lost-acknowledgement
- name: rename-without-sync
  surface: persistence
  summary: A file is written and renamed into place with no sync in between.
- name: write-outside-transaction
  surface: persistence
  summary: A statement goes through the database handle while a transaction is open.
  pitfall: non-atomic-write
  promise: Writes that belong together are saved together or not at all.
- name: filter-bypassed
  summary: Items reach a result without the comparison that the function's other items must pass.
- name: ack-before-write
  surface: messaging
  summary: A message is acknowledged, or a request answered, before its write is done.
  family: crash-recovery
  categories: [durability]
  promise: What was acknowledged is never lost.
- name: pending-dropped
  surface: messaging
  summary: A collection of pending requests is emptied without the step that completes them elsewhere.
  pitfall: stuck-waiter
  family: stop-during-work
- name: batch-abandoned
  surface: messaging
  summary: A loop over a batch fails one item and returns, leaving the others without an answer.
  pitfall: stuck-waiter
- name: reply-skipped
  surface: messaging
  summary: A reply or send that always happened is now conditional, may be dropped, or is gone.
  pitfall: lost-watch-event
- name: answered-twice
  surface: messaging
  summary: A handler or a callback gives its answer, does not return, and answers again.
  pitfall: duplicate-effect
  promise: Each request gets exactly one answer.
- name: retry-budget-unspent
  surface: retries
  summary: A retry passes its budget on unchanged, or a loop goes round without counting the attempt.
  categories: [liveness, operational]
- name: retry-zero-attempts
  surface: retries
  summary: The only attempt is inside a loop bounded by a configurable number of retries.
  categories: [liveness, operational]
- name: retry-unbounded
  surface: retries
  summary: A failed remote call is repeated at once, with no limit, pause or cancellation.
  categories: [liveness, performance]
- name: retry-not-idempotent
  surface: idempotency
  summary: A POST, an INSERT or an increment is repeated after an error, or each attempt gets a fresh key.
  family: lost-reply
- name: marked-before-done
  surface: idempotency
  summary: A request is recorded as seen before its work, which can fail, and the mark is never undone.
  pitfall: cold-cache-idempotency
- name: sort-removed
  surface: ordering
  summary: A sort is gone from the change, and has not moved elsewhere.
- name: made-concurrent
  surface: ordering
  summary: A call that ran in its turn now runs in the background.
- name: cache-not-invalidated
  surface: caching
  summary: Data is changed without the invalidation that its other writers perform.
- name: cache-key-incomplete
  surface: caching
  summary: A cached value depends on a parameter that its key leaves out.
- name: expiry-not-renewed
  surface: leases
  summary: A lease is taken or changed without the step that sets its expiry elsewhere.
- name: lease-not-checked
  surface: leases
  summary: An action runs without the check of holder or expiry that guards it elsewhere, or did before.
- name: tenant-filter-missing
  surface: tenancy
  summary: A query or key leaves out the tenant that the others on the same table or map carry.
- name: limit-bypassed
  surface: fairness
  summary: Work starts without the limiter or semaphore that it passes elsewhere, or did before.
- name: codec-mismatch
  surface: schema
  summary: An encoder and its decoder no longer handle the same fields in the same order.
- name: field-left-out
  summary: A new field is missing from a method that copies, compares or resets all the others.
- name: resource-leak
  surface: lifecycle
  summary: A return lies between taking a resource and releasing or keeping it.
- name: never-stopped
  surface: lifecycle
  summary: A background loop, ticker or component is started, and the stop path leaves it running.
- name: used-after-stop
  surface: lifecycle
  summary: The stop path clears a field that another method uses without looking.
- name: used-before-check
  summary: The result of a call is used before its error is looked at.
  pitfall: swallowed-failure
- name: context-outlived
  surface: lifecycle
  summary: A goroutine uses a context that is cancelled when the function that started it returns.
- name: never-awaited
  summary: An asynchronous function is called, and nothing waits for it.
  pitfall: swallowed-failure
- name: grows-unbounded
  summary: A collection in a field gains an entry for each key, and nothing ever removes one.
  pitfall: resource-leak
- name: weak-quorum
  surface: consensus
  summary: A count is compared with half the members in a way that lets exactly half win.
- name: leader-not-checked
  surface: consensus
  summary: An action runs without the check of role or term that guards it elsewhere, or did before.
- name: position-can-regress
  surface: replication
  summary: A commit, applied or match position is stored without the comparison that keeps it moving forward.
- name: member-half-updated
  surface: membership
  summary: The member list is changed without the step that follows every other change to it.
- name: companion-missed
  summary: A field is changed without the step that accompanies it in every other function.
- name: guard-missed
  summary: A call is made without the check that precedes it in every other caller.
- name: state-not-listed
  summary: A new state is in use, and a guard or query that lists its siblings leaves it out.
  pitfall: stuck-state
- name: frozen-state
  summary: A value is tested but can never change, or a new flag is set and never reset.
  pitfall: stuck-state
- name: container-mismatch
  summary: A Set or Map is enumerated as if it were a plain object.
- name: error-dropped
  summary: The result of a call that can fail was handled, and is now dropped or only logged.
  pitfall: swallowed-failure
- name: error-branch-removed
  summary: The branch for one particular error is gone from the change.
  pitfall: swallowed-failure
- name: check-bypassed
  summary: A side effect has moved out from behind the checks that guarded it.
- name: safeguard-removed
  summary: A sync, lock, release, wake-up, invalidation or stored position is gone, and has not moved elsewhere.
- name: steps-reordered
  summary: Two steps that change state now run in the opposite order.
- name: decision-changed
  summary: A condition that decides about roles, members, retries, expiry or the like has changed.
- name: new-exit
  summary: A new early return or continue skips steps that used to follow, or one was removed.
- name: partial-write
  summary: A new step that changes something outside the process comes before or after another, and the second can fail alone.
  pitfall: non-atomic-write
- name: new-failure
  summary: A new call that can fail comes ahead of a step that it now keeps from running, or after one that it leaves done. Always low.
  pitfall: non-atomic-write
- name: value-changed
  summary: A call, a stored field or a result is given another value than before.
- name: state-changed
  summary: A function now changes shared or durable state in a new way, and no sharper rule applies.
