package stock

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
)

func TestStock(t *testing.T) { RunSpecs(t, "Stock") }

var _ = Describe("a label", Label("fast"), func() {
	It("names the unit (kg)", func() {
		if Tag() != "1 kg" {
			Fail("wrong unit")
		}
	})
})

var _ = Describe("an export", func() {
	BeforeEach(func() {
		SetUnit("lb")
	})

	It("is in pounds", func() {})
})

var _ = Describe("a shelf", func() {
	var boxes []string

	It("takes a box", func() {
		boxes = append(boxes, "tea") // root of a shelf starts empty
	})

	It("starts empty", func() {
		if len(boxes) > 0 {
			panic("not empty")
		}
	})
})

var _ = Describe("a delivery", Ordered, func() {
	signed := false

	It("is signed for", func() { signed = true })

	It("is then unpacked", func() {
		if !signed {
			Fail("not signed")
		}
	})
})

var warm bool

var _ = It("is weighed", FlakeAttempts(2), func() {
	if !warm {
		warm = true
		Fail("the scales are cold")
	}
})
