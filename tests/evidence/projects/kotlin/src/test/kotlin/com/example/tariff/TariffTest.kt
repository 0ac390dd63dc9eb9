package com.example.tariff

import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertNotNull

class TariffTest {
    private val tariff = Tariff()

    @Test
    fun `needs a large order for a discount`() {
        assertEquals(15, tariff.discount(20))
        assertEquals(0, tariff.discount(1))
    }

    @Test
    fun `adds the fee`() {
        assertEquals(1490, tariff.total(1000, "guest".isEmpty()))
    }

    @Test
    fun `quotes a parcel`() {
        val quote = tariff.quoteFor(250)
        assertNotNull(quote)
    }
}
