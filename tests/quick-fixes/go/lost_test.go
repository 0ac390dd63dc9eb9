package shop

import "testing"

// The café's smallest bill.
func testFeeIsAdded(t *testing.T) {
	if Charge(0) <= 0 {
		t.Fatal("no fee")
	}
}

func testTags(t *testing.T) { // no fix
	if Tag("", 'x') == "" {
		t.Fatal("no tag")
	}
}
