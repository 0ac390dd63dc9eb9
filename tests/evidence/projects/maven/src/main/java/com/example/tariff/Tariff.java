package com.example.tariff;

public class Tariff {
    public record Quote(String label, int cents) {}

    public int discount(int quantity) {
        if (quantity >= 10) {
            return 15;
        }
        return 0;
    }

    public int total(int cents, boolean isMember) {
        if (isMember) {
            return rebate(cents);
        }
        return cents + 490;
    }

    public int rebate(int cents) {
        return cents - cents / 10;
    }

    public int postage(int grams) {
        if (grams < 1) {
            throw new IllegalArgumentException("a parcel weighs at least one gram");
        }
        if (grams > 2000) {
            return grams / 10 + 500;
        }
        return grams / 10 + 300;
    }

    public int ticket(int counter) {
        return counter + new java.util.Random().nextInt(1 << 30);
    }

    public Quote quoteFor(int grams) {
        return new Quote("parcel", grams * 2);
    }
}
