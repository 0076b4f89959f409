# Rules about safeguards, and about what is saved. internal/catalog/rule.go describes the names in braces.
- name: store-safeguard-removed
  surface: concurrency
  level: high
  summary: A row lock, an isolation level, a guard, a conflict clause or a conditional write is gone from a statement, script or call that stays.
  family: concurrent-callers
  categories: [safety, isolation]
  detail: ["{unit} has lost {lost} (was {lost.at}), and it has not moved elsewhere in this change."]
  forms:
    row-lock: &row-lock
      pitfall: double-claim
      variant: claims
      promise: A row is taken or changed by one caller at a time.
      title: "Without its row lock, two callers of {unit} can both take the same row"
      trial: "run {unit} from eight connections at once on a few rows; each row must go to exactly one of them"
    skip-locked:
      level: medium
      pitfall: head-of-line-blocking
      variant: stalls
      categories: [liveness, performance]
      promise: A row that one worker holds does not hold up the others.
      title: "Callers of {unit} now queue behind each other's locked rows"
      trial: "keep one row locked in an open transaction, and run {unit}; it must return other rows at once"
    advisory-lock:
      pitfall: lost-update
      variant: counts
      title: "Without {lost}, two callers can now run {unit} at once"
      trial: &at-once "run {unit} from eight connections at once on one key; the result must be that of one call after another"
    isolation: &isolation
      pitfall: lost-update
      variant: counts
      title: "At a weaker isolation level, two runs of {unit} can both act on what they read first"
      trial: *at-once
    snapshot: *isolation
    state:
      pitfall: stale-state-check
      variant: claims
      promise: A row changes state only from a state that allows it.
      title: "{unit} can now change a row that has moved to another {lost}"
      detail: &condition ["Its WHERE clause no longer tests {lost} (was {lost.at}), and that test has not moved elsewhere in this change."]
      trial: &moved-on "move the row to each other state just before {unit} runs; it must leave the row alone"
    version:
      pitfall: lost-update
      variant: counts
      promise: No concurrent update is lost.
      title: "{unit} can now overwrite an update that it has not seen"
      detail: *condition
      trial: &two-writers "let two callers read one value and then both run {unit}; the second must be refused"
    owner: &owner
      surface: leases
      family: lease-expiry
      title: "{unit} can now act for a holder that has been replaced"
      detail: *condition
      trial: &taken-over "pause the holder until another has taken over, then let it run {unit}; nothing may change"
    tenant: &tenant
      surface: tenancy
      family: two-tenants
      title: "{unit} can now reach another tenant's rows"
      detail: *condition
      trial: &two-tenants "give two tenants the same id and run {unit} for one; the other's data must be neither seen nor changed"
    conflict: &conflict
      surface: idempotency
      pitfall: racing-insert
      family: duplicate-delivery
      title: "Without its conflict clause, a repeated insert in {unit} now fails or adds a second row"
      trial: &twice "run {unit} twice with one key, in turn and at once; there must be one row, and both calls must succeed"
    unique:
      pitfall: racing-insert
      variant: claims
      title: "Without its unique constraint, {unit} lets two racing inserts both succeed"
      trial: insert one key from eight connections at once; there must be one row
    only-if-absent:
      pitfall: double-claim
      variant: claims
      promise: Of several callers that want one key, exactly one gets it.
      title: "Without {lost}, {unit} overwrites a key that another caller already holds"
      trial: &one-winner "run {unit} from eight clients at once on one key; exactly one may succeed"
    conditional:
      pitfall: lost-update
      variant: counts
      promise: No concurrent update is lost.
      title: "Without {lost}, {unit} writes even if the value changed after it was read"
      trial: *two-writers
    expiry:
      level: medium
      surface: leases
      pitfall: leaked-slot
      family: lease-expiry
      variant: outline
      title: "Without {lost}, what {unit} writes outlives a client that dies"
      trial: &dies "kill the client right after {unit}; the key must be gone after its time"
    transaction:
      level: medium
      surface: persistence
      pitfall: non-atomic-write
      family: crash-recovery
      variant: twoParts
      promise: Writes that belong together are saved together or not at all.
      title: "The writes of {unit} are no longer applied together"
      trial: "fail or pause {unit} between two of its writes; others must see both or neither"
    request-key:
      surface: idempotency
      family: lost-reply
      title: "Without {lost}, a retry of {unit} takes effect twice"
      trial: "lose the reply to the first attempt of {unit}; after the retry, the effect must be there once"
    script-check:
      pitfall: stale-state-check
      variant: outline
      promise: A script writes only in the state that it has checked.
      title: "The script {unit} now writes without testing {lost}"
      detail: ["That test (was {lost.at}) of what the script reads from Redis is gone, and every write remains. Outside the script, a test is not atomic with them."]
      trial: "run {unit} from many clients, with {lost} true and with it false; it must write in only one of the two"
- name: store-safeguard-missing
  surface: concurrency
  level: medium
  summary: A new statement lacks a safeguard that all the others of its kind on the same table or key have.
  family: concurrent-callers
  categories: [safety, isolation]
  detail: &lacks
    - "Its {statement} ({here.at}) does without {kept}, which that of {sibling} has ({kept.at})."
    - "All {count.text} earlier statements of this kind have it."
  forms:
    row-lock: *row-lock
    state:
      pitfall: stale-state-check
      variant: claims
      promise: A row changes state only from a state that allows it.
      title: "{unit} changes a row whatever its {kept} is, unlike its siblings"
      detail: &untested
        - "Its {statement} ({here.at}) does not test {kept}, as that of {sibling} does ({kept.at})."
        - "All {count.text} earlier statements of this kind test it."
      trial: *moved-on
    version:
      pitfall: lost-update
      variant: counts
      title: "{unit} can overwrite an update that it has not seen"
      detail: *untested
      trial: *two-writers
    owner: {<<: *owner, title: "{unit} can act for a holder that has been replaced", detail: *untested}
    tenant: {<<: *tenant, title: "{unit} can reach another tenant's rows", detail: *untested}
    conflict: {<<: *conflict, title: "A repeated insert in {unit} fails or adds a second row, unlike its siblings"}
    only-if-absent:
      pitfall: double-claim
      variant: claims
      title: "{unit} overwrites a key that its siblings only set if it is free"
      trial: *one-winner
    expiry:
      surface: leases
      pitfall: leaked-slot
      family: lease-expiry
      variant: outline
      title: "{unit} sets a key for good, which its siblings let expire"
      trial: *dies
- name: safeguard-removed
  surface: persistence
  level: medium
  summary: A sync, transaction, lock, limiter, deadline, invalidation or part of a key is gone, and has not moved elsewhere.
  family: crash-recovery
  detail: ["It has lost {lost} (was {lost.at}), which has not moved to another function in this change."]
  forms:
    sync: {level: high, title: "What {func} writes is no longer safe from a crash"}
    transaction:
      level: high
      pitfall: non-atomic-write
      variant: twoParts
      promise: Writes that belong together are saved together or not at all.
      title: "The writes of {func} are no longer saved together"
      trial: "fail {func} between two of its writes; both must be saved, or neither"
    lock:
      surface: concurrency
      family: concurrent-callers
      variant: races
      title: "{func} no longer takes {lost}"
      detail: ["It still {bare.does}, which it used to do under that lock (was {lost.at})."]
    renewal: {surface: leases, family: lease-expiry, title: "{func} no longer moves the expiry"}
    limit: {surface: fairness, family: noisy-neighbour, title: "Work that comes through {func} is no longer limited"}
    invalidation:
      surface: caching
      family: stale-cache
      title: "After {func}, readers can get the old value from the cache"
      detail: ["It no longer {lost.does}, and no other function in this change has taken that over."]
    deadline:
      surface: lifecycle
      pitfall: stuck-waiter
      family: stop-during-work
      variant: waits
      promise: No caller waits for ever.
      title: "{func} can now wait without a time limit"
      trial: "let the other side hang; {func} must fail in time"
    key:
      level: low
      surface: caching
      pitfall: reused-id
      family: stale-cache
      variant: outline
      promise: Two different things never share a key.
      title: "Two calls of {func} that differ only in {part} now share one key"
      detail: ["The key is now {here} ({here.at}). It was {lost}."]
      trial: "call {func} twice with only {part} different; neither call may see or replace the other's value"
- name: return-before-sync
  surface: persistence
  level: medium
  summary: A new success return, or a cleared dirty flag, comes ahead of the flush or sync.
  pitfall: lost-acknowledgement
  family: crash-recovery
  title: "{func} can report success without {sync}"
  detail: ["Depending on {condition}, it now returns ({exit.at}) before it {sync.does}. What was written by then is not yet safe from a crash."]
  trial: "write, let {func} return that way, then kill the process; whatever was reported as saved must be there"
  forms:
    flag: &flag
      level: high
      title: "{func} can report success before the data is durable"
      detail: ["It clears {cleared} ({cleared.at}) before it {sync.does}. If that fails, the next call finds nothing to do and reports success."]
      trial: "hold up or fail {sync}, call {func} again, then crash; whatever the second call reported as saved must be there"
    unlocked:
      <<: *flag
      detail:
        - "It clears {cleared} ({cleared.at}) before it {sync.does}."
        - The lock is released in between, so a second caller finds nothing to do and reports success while the first is still syncing.
- name: write-outside-transaction
  surface: persistence
  level: high
  summary: A statement goes through the database handle while a transaction is open.
  pitfall: non-atomic-write
  family: crash-recovery
  variant: twoParts
  promise: Writes that belong together are saved together or not at all.
  title: "One write of {func} is outside its transaction"
  detail: ["While {handle} ({begin.at}) is open, {func} {write.does} through {pool} itself. A rollback does not undo that write."]
  trial: "fail the commit in {func}; none of its writes may remain"
- name: failure-looks-empty
  surface: persistence
  level: medium
  summary: Every failure of a query is caught, unlogged, and answered with an empty collection.
  pitfall: swallowed-failure
  family: duplicate-delivery
  variant: outline
  categories: [safety]
  promise: A failed read is never taken for an empty one.
  title: "The callers of {func} cannot tell a failed read from an empty result"
  detail: ["It {query.does}. On any failure, a time-out or a lost connection too, it returns an empty collection ({exit.at}) and logs nothing."]
  trial: "make {query} fail once while there is data; whatever acts on the result must not go on as if there were none"
- name: eviction-unseen
  surface: caching
  level: medium
  summary: Entries are now evicted from a cache, and one of its readers does not reload what is missing.
  family: stale-cache
  variant: outline
  title: "After {func}, {reader.func} takes the evicted entry for absent"
  detail:
    - "Until this change nothing removed single entries from {eviction} ({eviction.at})."
    - "{reload.func} loads a missing one again ({reload.at}), but {reader.func}, which is unchanged, decides on the entry without doing so ({reader.at})."
  trial: "call {func} and then {reader.func}, with no other read in between; it must act as if the entry were there"
