package rule

import (
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var leaderWords = phrase.List("leader*, primary, term, epoch, elected")

var leaderNotChecked = checkRule("leader-not-checked", leaderWords, "%s can now act for a node that no longer leads")
