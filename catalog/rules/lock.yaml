# Rules about mutexes. internal/catalog/rule.go describes the names in braces.
- name: relock
  surface: concurrency
  level: high
  summary: A lock that is not re-entrant is taken again, directly or in a callee, while it is held.
  pitfall: deadlock
  family: concurrent-callers
  variant: hangs
  categories: [liveness]
  promise: Every call returns.
  title: "{holder} can deadlock on {lock}"
  detail:
    - "While it holds {lock} ({taken.at}), {holder} {again.does}. The lock is not re-entrant."
    - "Deferred calls run last first, so the one at {deferred.at} runs before the unlock."
    - "The second read lock ({shared.at}) blocks as soon as a writer waits in between."
  trial: "drive {holder} down this path while another thread asks for {lock}; both must return"
  forms:
    some-paths: {level: low}
- name: lock-leak
  surface: concurrency
  level: high
  summary: One path returns with a lock that the other paths release, or a goroutine ends holding one.
  pitfall: deadlock
  family: concurrent-callers
  variant: hangs
  categories: [liveness]
  promise: Every call returns.
  title: "{func} can return with {lock} still locked"
  detail: ["The return at {exit.at} leaves {lock} ({taken.at}) held, while the other paths release it ({unlock.at}). The next caller blocks for good."]
  trial: "drive {func} down this path, then call it again; the second call must return"
  forms:
    continue:
      title: "{func} can go round its loop with {lock} still locked"
      detail: ["The continue at {exit.at} skips the unlock ({unlock.at}), so the lock taken at {taken.at} is never given back."]
    goroutine:
      level: medium
      title: "A goroutine in {func} ends with {lock} still locked"
      detail: ["It takes the lock ({taken.at}) and never releases it, so another goroutine must, on every path, and without asking for the lock first."]
      trial: "cancel {func} just as that goroutine finishes, many times over; every call must return"
- name: lock-order
  surface: concurrency
  level: medium
  summary: Two locks are taken in the opposite order to another function's.
  pitfall: deadlock
  family: concurrent-callers
  variant: hangs
  categories: [liveness]
  promise: Every call returns.
  title: "{here.func} and {there.func} can deadlock each other"
  detail:
    - "Holding {lock}, {here.func} {here.does}."
    - "{there.func} takes the two the other way round: holding {other}, it {there.does}."
  trial: "run {here.func} and {there.func} against each other in a loop; both must return"
- name: write-under-read-lock
  surface: concurrency
  level: high
  summary: A guarded field is changed or sorted in place under a read lock.
  family: concurrent-callers
  variant: races
  categories: [safety, isolation]
  title: "{write.func} changes {field} under a read lock"
  detail:
    - "It {write.does} while it holds only the read lock ({taken.at}), which other readers share."
    - "The sort at {sort.at} writes in place."
  trial: "call {write.func} from eight threads at once, under the race detector"
- name: send-under-lock
  surface: concurrency
  level: high
  summary: A channel operation or a wait that can block runs while a lock is held.
  pitfall: deadlock
  family: concurrent-callers
  variant: stalls
  categories: [liveness, fairness]
  promise: A slow receiver never blocks other callers.
  title: "A slow receiver can stall everything that needs {lock}"
  detail:
    - "{holder} {wait.does} while holding {lock}."
    - &rival "{rival.func} ({rival.at}) needs the same lock."
    - &unlocked "Before this change it unlocked first ({unlocked.at})."
    - &bare "Before this change it did so without the lock ({bare.at})."
  trial: "stall the other end of {channel} while eight callers run {holder}; every other call must return"
  forms:
    indirect: {level: medium}
    # Most receives under a lock are a handshake that is meant.
    receive: {level: low, title: "A slow sender can stall everything that needs {lock}"}
    wait: {level: medium, title: "{holder} deadlocks if the work that it waits for needs {lock}"}
- name: call-under-lock
  surface: concurrency
  level: low
  summary: A remote call, a sleep or a callback that other code supplies runs while a lock is held.
  pitfall: deadlock
  family: concurrent-callers
  variant: stalls
  categories: [liveness, performance]
  promise: A slow call never blocks other callers.
  title: "A slow {call} holds up everything that needs {lock}"
  detail: ["{holder} {call.does} while holding {lock}.", *rival, *unlocked, *bare]
  trial: "make {call} hang while another thread calls {rival.func}; that call must return"
  forms:
    callback:
      title: "{holder} deadlocks if the function in {call} needs {lock}"
      trial: "set {call} to a function that calls {rival.func}; both must return"
- name: unguarded-field
  surface: concurrency
  level: low
  summary: A field is used without the lock that guards it in the rest of the package.
  family: concurrent-callers
  variant: races
  categories: [safety, isolation]
  title: "{func} can race with {peer.func} on {field}"
  detail:
    - "{func} {use.does} with no lock held. {peer.func} {peer.does} under {lock}."
    - "In all, {count.text} functions hold that lock for it."
    - "The closure at {closure.at} runs later, so no lock that is held around it covers it."
  trial: "run {func} and {peer.func} from several threads, under a race detector; no update of {field} may be lost or seen halfway"
- name: check-then-act
  surface: concurrency
  level: medium
  summary: An unlock lies between reading a field and the write that depends on it, or an await does for a module's variable.
  pitfall: lost-update
  family: concurrent-callers
  variant: counts
  categories: [safety, isolation, idempotency]
  promise: No concurrent update is lost.
  title: "Two callers of {func} can both pass the check on {field}"
  detail:
    - "It {read.does}, lets go of the lock ({unlock.at}), and then {write.does} without looking again."
    - "It {read.does}, awaits ({await.at}), and then {write.does} without looking again."
  trial: "call {func} from eight callers at once; the result must be that of one call after another"
  forms:
    # Whether the awaited call ever lets another caller in is not known, and a second value often does no harm.
    fill: {level: low}
    update: {title: "{func} can lose a concurrent update of {field}"}
