//go:build !race

package hook

func hideFromDetector() {}
func showToDetector()   {}
