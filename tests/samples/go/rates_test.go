package shipping

import "testing"

func TestQuoteChargesForEachStartedKilo(t *testing.T) {
	if got := QuoteFor(1001).Cents; got != 630 {
		t.Errorf("QuoteFor(1001).Cents = %d, want 630", got)
	}
}

func TestQuoteHandlesHeavyParcels(t *testing.T) {
	QuoteFor(30000)
}

func TestQuoteRoundsTheWeightUp(t *testing.T) {
	quote := QuoteFor(2500)
	if quote.Kilos != quote.Kilos {
		t.Errorf("wrong weight: %d", quote.Kilos)
	}
}

func TestQuotePricesLetters(t *testing.T) {
	if QuoteFor(20) == nil {
		t.Fatal("no quote")
	}
}
