package com.example.shipping;

public class Rates {
    private static final int BASE_CENTS = 390;
    private static final int CENTS_PER_KILO = 120;
    private static final int GRAMS_PER_KILO = 1000;
    private static final int GRAMS_PER_CRATE = 20_000;

    /** Charges for each kilo that is started. */
    public Quote quoteFor(int grams) {
        int kilos = (grams + GRAMS_PER_KILO - 1) / GRAMS_PER_KILO;
        return new Quote(kilos, BASE_CENTS + kilos * CENTS_PER_KILO);
    }

    /** The number of crates that a bulk shipment fills. */
    public int cratesFor(int grams) {
        if (grams < 1) {
            throw new IllegalArgumentException("a shipment weighs at least one gram");
        }
        return (grams + GRAMS_PER_CRATE - 1) / GRAMS_PER_CRATE;
    }

    /** The number of working days that a parcel is under way. */
    public int transitDays(Zone zone) {
        return switch (zone) {
            case DOMESTIC -> 2;
            case EUROPE -> 5;
            case WORLD -> 12;
        };
    }
}
