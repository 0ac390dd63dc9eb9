package shop

import io.kotest.core.spec.style.FunSpec
import io.kotest.matchers.shouldBe

class PricesTest : FunSpec({
    test("one euro") {
        cents("1") shouldBe 100
    }

    test("two euros") {
        cents("2") shouldBe 200
    }

    test("ten euros") {
        cents("10") shouldBe 1000
    }

    test("f:no price") {
        try {
            cents("")
        } catch (e: IllegalArgumentException) {
            e.message shouldBe "no price"
        }
    }
})
