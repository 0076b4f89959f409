package rule

import (
	"github.com/org/dtplan-action/analysis/internal/rule/delivery"
	"github.com/org/dtplan-action/analysis/internal/rule/lifecycle"
	"github.com/org/dtplan-action/analysis/internal/rule/lock"
	"github.com/org/dtplan-action/analysis/internal/rule/store"
)

var rules = []Rule{
	{Name: "relock", Inspect: lock.Relock, Callers: true},
	{Name: "lock-leak", Inspect: lock.Leak},
	{Name: "lock-order", Inspect: lock.Order, Callers: true},
	{Name: "write-under-read-lock", Inspect: lock.WriteUnderReadLock, Callers: true},
	{Name: "send-under-lock", Inspect: lock.SendUnderLock, Callers: true},
	{Name: "call-under-lock", Inspect: lock.CallUnderLock, Callers: true},
	{Name: "unguarded-field", Inspect: lock.UnguardedField},
	{Name: "check-then-act", Inspect: lock.CheckThenAct},

	{Name: "store-safeguard-removed", Compare: store.Weakened},
	{Name: "store-safeguard-missing", Compare: store.Missing},
	{Name: "safeguard-removed", Compare: store.SafeguardRemoved},
	{Name: "return-before-sync", Inspect: store.CleanBeforeSync, Compare: store.SyncSkipped},
	{Name: "write-outside-transaction", Inspect: store.WriteOutsideTransaction},
	{Name: "failure-looks-empty", Inspect: store.FailureLooksEmpty},
	{Name: "eviction-unseen", Compare: store.EvictionUnseen},

	{Name: "ack-before-write", Inspect: delivery.AckBeforeWrite},
	{Name: "pending-dropped", Inspect: delivery.PendingDropped},
	{Name: "batch-abandoned", Inspect: delivery.BatchAbandoned},
	{Name: "retry-budget-unspent", Inspect: delivery.RetryBudgetUnspent},
	{Name: "retry-narrowed", Compare: delivery.RetryNarrowed},

	{Name: "endless-wait", Inspect: lifecycle.EndlessWait},
	{Name: "resource-leak", Inspect: lifecycle.ResourceLeak},
	{Name: "container-mismatch", Inspect: lifecycle.ContainerMismatch},
}
