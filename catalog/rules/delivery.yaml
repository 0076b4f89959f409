# Rules about acknowledgements, replies and retries. internal/catalog/rule.go describes the names in braces.
- name: ack-before-write
  surface: messaging
  level: high
  summary: A message is acknowledged before its write is done.
  family: crash-recovery
  variant: twoParts
  categories: [durability]
  promise: What was acknowledged is never lost.
  title: "{func} can lose what it has acknowledged"
  detail: ["It {ack.does} before it {work.does}. After a crash or an error in between, the sender will not try again."]
  trial: "fail or crash at {work}; whatever was acknowledged must have been saved"
  forms:
    # Only its name says that the later call does the work.
    by-name: {level: medium}
    background:
      level: medium
      detail: ["It {work.does} in the background, and {ack.does} without waiting for that. After a crash or an error, the sender will not try again."]
- name: pending-dropped
  surface: messaging
  level: medium
  summary: A collection of pending requests is emptied without the step that completes them elsewhere.
  pitfall: stuck-waiter
  family: stop-during-work
  variant: waits
  title: "Callers waiting in {emptied} never get an answer"
  detail: ["{func} empties it ({emptied.at}) and completes none of its entries. When {answer.func} removes one, it also {answer.does}."]
  trial: "run {func} with requests outstanding; each must end with a result or an error"
- name: batch-abandoned
  surface: messaging
  level: high
  summary: A loop over a batch fails one item and returns, leaving the others without an answer.
  pitfall: stuck-waiter
  family: duplicate-delivery
  variant: fails
  title: "When one item fails, the rest of {batch} gets no answer"
  detail: ["{func} {failed.does} for one item and returns ({exit.at}). The other items are neither completed nor failed, so whoever waits for them waits for good."]
  trial: make the first item of a batch of three fail; all three must end with a result or an error
- name: retry-budget-unspent
  surface: retries
  level: high
  summary: A function retries by calling itself, and passes its count of attempts on unchanged.
  family: lost-reply
  variant: givesUp
  categories: [liveness, operational]
  title: "{func} can retry for ever"
  detail: ["It calls itself ({call.at}) with {budget} unchanged, so a failure that lasts never uses up the budget."]
  trial: "make the step before that call fail every time; {func} must give up within {budget}"
- name: retry-narrowed
  surface: retries
  level: medium
  summary: An error is gone from the list of those that are tried again.
  family: lost-reply
  variant: outline
  categories: [liveness, operational]
  promise: A passing fault is tried again, and does not reach the caller.
  title: "A failure with {lost} now reaches the caller without a retry"
  detail: ["{func} no longer lists it (was {lost.at}), and no other function in this change has gained it."]
  trial: "fail one call with {lost}, and let the next succeed; the caller must cope as it did before"
