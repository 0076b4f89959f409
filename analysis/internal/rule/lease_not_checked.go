package rule

import (
	"github.com/org/dtplan-action/analysis/internal/phrase"
)

var leaseWords = phrase.List("lease*, expir*, holder, owner, fenc*")

var leaseNotChecked = checkRule("lease-not-checked", leaseWords, "%s can now act for a holder whose lease has run out")
