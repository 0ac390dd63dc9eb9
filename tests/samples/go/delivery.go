package shipping

// Delivery is the way in which a parcel reaches its customer.
type Delivery interface{ isDelivery() }

// Home is a delivery to the door.
type Home struct{ Street string }

// Locker is a delivery to a parcel locker.
type Locker struct{ Number int }

// Store is a parcel that waits in one of the shop's branches.
type Store struct{ Branch string }

func (Home) isDelivery()   {}
func (Locker) isDelivery() {}
func (Store) isDelivery()  {}

// HandoverProof is what the customer gives to get the parcel.
func HandoverProof(delivery Delivery) string {
	switch delivery.(type) {
	case Home:
		return "signature"
	case Locker:
		return "pickup code"
	case Store:
		return "order number"
	}
	return ""
}
