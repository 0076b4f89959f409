package stock

var unit = "kg"

func SetUnit(name string) {
	unit = name // root of a label names the unit (kg)
}

func Tag() string { return "1 " + unit }
