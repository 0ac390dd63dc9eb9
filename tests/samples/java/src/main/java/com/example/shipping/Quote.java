package com.example.shipping;

/** The price of one parcel. */
public record Quote(int kilos, int cents) {}
