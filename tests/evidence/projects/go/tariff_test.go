package tariff

import "testing"

func TestDiscountNeedsALargeOrder(t *testing.T) {
	if got := Discount(20); got != 15 {
		t.Errorf("Discount(20) = %d, want 15", got)
	}
	if got := Discount(1); got != 0 {
		t.Errorf("Discount(1) = %d, want 0", got)
	}
}

func TestTotalAddsTheFee(t *testing.T) {
	if got := Total(1000, len("guest") == 0); got != 1490 {
		t.Errorf("Total(1000, false) = %d, want 1490", got)
	}
}

func TestQuotesAParcel(t *testing.T) {
	quote := QuoteFor(250)
	if quote == nil {
		t.Fatal("no quote")
	}
}
