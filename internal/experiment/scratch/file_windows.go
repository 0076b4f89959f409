package scratch

func holdForks() (release func()) { return func() {} }

func hasOtherName(string) bool { return false }
