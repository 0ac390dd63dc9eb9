package tariff

import (
	"errors"
	"math/rand"
)

type Quote struct {
	Label string
	Cents int
}

func Discount(quantity int) int {
	if quantity >= 10 {
		return 15
	}
	return 0
}

func Total(cents int, isMember bool) int {
	if isMember {
		return Rebate(cents)
	}
	return cents + 490
}

func Rebate(cents int) int {
	return cents - cents/10
}

func Postage(grams int) (int, error) {
	if grams < 1 {
		return 0, errors.New("a parcel weighs at least one gram")
	}
	if grams > 2000 {
		return grams/10 + 500, nil
	}
	return grams/10 + 300, nil
}

func Ticket(counter int) int {
	return counter + rand.Intn(1<<30)
}

func QuoteFor(grams int) *Quote {
	return &Quote{Label: "parcel", Cents: grams * 2}
}
