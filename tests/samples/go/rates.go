// Package shipping prices and plans the delivery of a web shop's parcels.
package shipping

import "errors"

// Zone is how far a parcel travels.
type Zone int

const (
	Domestic Zone = iota
	Europe
	World
)

const (
	baseCents     = 390
	centsPerKilo  = 120
	gramsPerKilo  = 1000
	gramsPerCrate = 20000
)

// ErrEmpty is returned for a shipment that weighs nothing.
var ErrEmpty = errors.New("a shipment weighs at least one gram")

// Quote is the price of one parcel.
type Quote struct {
	Kilos int
	Cents int
}

// QuoteFor charges for each kilo that is started.
func QuoteFor(grams int) *Quote {
	kilos := (grams + gramsPerKilo - 1) / gramsPerKilo
	return &Quote{Kilos: kilos, Cents: baseCents + kilos*centsPerKilo}
}

// CratesFor is the number of crates that a bulk shipment fills.
func CratesFor(grams int) (int, error) {
	if grams < 1 {
		return 0, ErrEmpty
	}
	return (grams + gramsPerCrate - 1) / gramsPerCrate, nil
}

// TransitDays is the number of working days that a parcel is under way.
func TransitDays(zone Zone) int {
	switch zone {
	case Domestic:
		return 2
	case Europe:
		return 5
	case World:
		return 12
	}
	return 0
}
