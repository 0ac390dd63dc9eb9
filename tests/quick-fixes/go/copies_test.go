package shop

import "testing"

// The usual case.
func TestChargeOneCent(t *testing.T) {
	if got := Charge(1); got != 31 { // The smallest coin.
		t.Errorf("Charge(1) = %d, want 31", got)
	}
}

func TestChargeNothing(t *testing.T) {
	if got := Charge(0); got != 30 {
		t.Errorf("Charge(0) = %d, want 30", got)
	}
}

func TestChargeRefund(t *testing.T) {
	if got := Charge(-50); got != -20 {
		t.Errorf("Charge(-50) = %d, want -20", got)
	}
}

func TestTags(t *testing.T) {
	t.Run("marks tea", func(t *testing.T) {
		if Tag("tea", '!') != "tea!" {
			t.Fatal("wrong tag")
		}
	})
	// Not only ASCII.
	t.Run("marks coffee", func(t *testing.T) {
		if Tag("café", '😀') != "café😀" {
			t.Fatal("wrong tag")
		}
	})
	t.Run("marks nothing", func(t *testing.T) {
		if Tag(``, '?') != "?" {
			t.Fatal("wrong tag")
		}
	})
}
