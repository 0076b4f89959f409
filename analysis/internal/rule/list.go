package rule

var rules = []rule{
	sendUnderLock, relock, callUnderLock, lockOrder, lockLeak, unguardedField, writeUnderReadLock, checkThenAct, sharedCapture, sharedGenerator, endlessWait,
	unsynchronizedField, aliasOutsideLock, concurrentMapRace, sendAfterClose, strandedSender, entryLeftBehind, contextNested, checkThenCreate, stopDoesNotWait, flagNotReset,
	returnBeforeSync, renameWithoutSync, writeOutsideTransaction, filterBypassed,
	ackBeforeWrite, pendingDropped, batchAbandoned, replySkipped, answeredTwice,
	retryBudgetUnspent, retryZeroAttempts, retryUnbounded, retryNotIdempotent, markedBeforeDone,
	sortRemoved, madeConcurrent,
	cacheNotInvalidated, cacheKeyIncomplete, expiryNotRenewed, leaseNotChecked, tenantFilterMissing, limitBypassed,
	codecMismatch, fieldLeftOut, resourceLeak, neverStopped,
	weakQuorum, leaderNotChecked, positionCanRegress, memberHalfUpdated,
	companionMissed, guardMissed, stateNotListed, frozenState, containerMismatch,
	noDeadline, completionOrder, neverSet, timingChanged, unitTwice, argumentsSwapped, usedAfterStop, usedBeforeCheck, contextOutlived, neverAwaited, growsUnbounded,
	errorDropped, errorBranchRemoved, checkBypassed, safeguardRemoved,
	stepsReordered, decisionChanged, newExit, partialWrite, newFailure, valueChanged, stateChanged,
}
