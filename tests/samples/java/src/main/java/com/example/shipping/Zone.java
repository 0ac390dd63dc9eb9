package com.example.shipping;

/** How far a parcel travels. */
public enum Zone {
    DOMESTIC,
    EUROPE,
    WORLD
}
