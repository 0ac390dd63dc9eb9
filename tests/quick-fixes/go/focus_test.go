package shop

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = FDescribe("the till", func() {
	FIt("adds the fee", func() {
		Expect(Charge(1)).To(Equal(Cents(31)))
	})

	It("marks an item", Focus, func() {
		Expect(Tag("tea", '!')).To(Equal("tea!"))
	})
})
