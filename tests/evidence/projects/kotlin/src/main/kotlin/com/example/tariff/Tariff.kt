package com.example.tariff

data class Quote(val label: String, val cents: Int)

class Tariff {
    fun discount(quantity: Int): Int {
        if (quantity >= 10) {
            return 15
        }
        return 0
    }

    fun total(cents: Int, isMember: Boolean): Int {
        if (isMember) {
            return rebate(cents)
        }
        return cents + 490
    }

    fun rebate(cents: Int): Int = cents - cents / 10

    fun postage(grams: Int): Int {
        require(grams >= 1) { "a parcel weighs at least one gram" }
        if (grams > 2000) {
            return grams / 10 + 500
        }
        return grams / 10 + 300
    }

    fun ticket(counter: Int): Int = counter + kotlin.random.Random.nextInt(1 shl 30)

    fun quoteFor(grams: Int): Quote? = Quote("parcel", grams * 2)
}
