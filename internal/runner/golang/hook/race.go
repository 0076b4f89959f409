//go:build race

package hook

import "runtime"

func hideFromDetector() { runtime.RaceDisable() }
func showToDetector()   { runtime.RaceEnable() }
