package rule

var rules = []rule{}
