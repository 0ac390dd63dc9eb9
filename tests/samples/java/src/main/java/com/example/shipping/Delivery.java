package com.example.shipping;

/** The way in which a parcel reaches its customer. */
public sealed interface Delivery {
    record Home(String street) implements Delivery {}

    record Locker(int number) implements Delivery {}

    record Store(String branch) implements Delivery {}
}
