package com.example.tariff;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import org.junit.jupiter.api.Test;

class TariffTest {
    private final Tariff tariff = new Tariff();

    @Test
    void needsALargeOrderForADiscount() {
        assertEquals(15, tariff.discount(20));
        assertEquals(0, tariff.discount(1));
    }

    @Test
    void addsTheFee() {
        assertEquals(1490, tariff.total(1000, "guest".isEmpty()));
    }

    @Test
    void quotesAParcel() {
        Tariff.Quote quote = tariff.quoteFor(250);
        assertNotNull(quote);
    }
}
