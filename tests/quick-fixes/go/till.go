package shop

type Cents int64

func Charge(cents Cents) Cents { return cents + 30 }

func Tag(item string, mark rune) string { return item + string(mark) }
