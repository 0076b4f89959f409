package history

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
)

var ledger = checker{name: "ledger", aliases: []string{"bank", "ledger-total"}, kinds: []string{"read", "transfer"}, flags: []string{"total"},
	outputs: []string{"read"}, needs: "two reads of the balances, or one and --total", run: checkLedger}

func checkLedger(j *job) error {
	var stated *big.Rat
	if j.Total != "" {
		var valid bool
		if stated, valid = value(j.Total).exact(); !valid {
			return fmt.Errorf("--total %q is not a number; write one such as 1000 or 99.95", j.Total)
		}
	}
	for _, reads := range byKey(succeeded(j.ops, "read")) {
		want, source := stated, []*op(nil)
		for _, read := range reads {
			sum, err := total(read)
			switch {
			case err != nil:
				return err
			case want == nil:
				want, source = sum, []*op{read}
			case sum.Cmp(want) != 0:
				return j.accuse(read, source, "The balances%s add up to %s, not %s.", onKey(read), decimal(sum), decimal(want))
			case strings.ContainsAny(string(read.output), "0123456789"):
				j.judged++
			}
		}
	}
	j.kept = "Every read adds up to the same total."
	return nil
}

// total adds without rounding, so that 0.1 and 0.2 make 0.3.
func total(read *op) (*big.Rat, error) {
	balances, isList := read.output.list()
	if !isList {
		var accounts map[string]field
		if json.Unmarshal([]byte(read.output), &accounts) != nil {
			return nil, read.errorf("this read's output is %s, where the checker needs a list or an object of balances", read.output.short())
		}
		for _, balance := range accounts {
			balances = append(balances, balance.value())
		}
	}
	sum, small := new(big.Rat), int64(0)
	for _, balance := range balances {
		if n, whole := balance.whole(); whole && n < 1<<32 && n > -1<<32 {
			small += n
		} else if amount, valid := value(balance.text()).exact(); valid {
			sum.Add(sum, amount)
		} else if balance != null {
			return nil, read.errorf("a balance in this read is not a number: %s", read.output.short())
		}
	}
	return sum.Add(sum, new(big.Rat).SetInt64(small)), nil
}

func decimal(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}
