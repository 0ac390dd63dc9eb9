package com.example.shipping;

public class Courier {
    /** What the customer gives to get the parcel. */
    public String handoverProof(Delivery delivery) {
        if (delivery instanceof Delivery.Home) {
            return "signature";
        }
        if (delivery instanceof Delivery.Locker) {
            return "pickup code";
        }
        return "order number";
    }
}
