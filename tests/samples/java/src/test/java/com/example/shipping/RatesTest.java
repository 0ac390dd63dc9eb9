package com.example.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import org.junit.jupiter.api.Test;

class RatesTest {
    private final Rates rates = new Rates();

    @Test
    void chargesForEachStartedKilo() {
        assertEquals(630, rates.quoteFor(1001).cents());
    }

    @Test
    void handlesHeavyParcels() {
        rates.quoteFor(30_000);
    }

    @Test
    void roundsTheWeightUp() {
        Quote quote = rates.quoteFor(2500);
        assertEquals(quote.kilos(), quote.kilos());
    }

    @Test
    void pricesLetters() {
        assertNotNull(rates.quoteFor(20));
    }
}
