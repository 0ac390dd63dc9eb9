package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class CopiesTest {
    // The usual case.
    @Test void chargesOneCent() {
        long cents = 1;
        // The smallest coin.
        assertEquals(31, Till.charge(cents));
    }

    @Test
    void chargesNothing() {
        long none = 0;
        assertEquals(
                30, Till.charge(none)); // Only the fee.
    }

    /** More than a till holds. */
    @Test
    void chargesAFortune() {
        long cents = 1_000_000;
        assertEquals(1_000_030, Till.charge(cents));
    }

    @Test
    @DisplayName("marks tea")
    void marksTea() {
        assertEquals("tea!", Till.label("tea", '!'));
    }

    @Test
    @DisplayName("marks a \"café\"")
    void marksCoffee() {
        assertEquals("café?", Till.label("café", '?'));
    }

    @Test
    @DisplayName("marks {nothing}")
    void marksNothing() {
        assertEquals("'", Till.label("", '\''));
    }

    @Test
    void widensOne() { // no fix
        byte small = 1;
        assertEquals(1, Till.widen(small));
    }

    @Test
    void widensTwo() {
        byte small = 2;
        assertEquals(2, Till.widen(small));
    }

    @Test
    void widensThree() {
        byte small = 3;
        assertEquals(3, Till.widen(small));
    }
}
