package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class CopiesTest {
    // The usual case.
    @Test
    void chargesOneCent() {
        long cents = 1;
        assertEquals(31, Till.charge(cents));
    }

    @Test
    void chargesNothing() {
        long cents = 0;
        assertEquals(30, Till.charge(cents));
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
        assertEquals(1, Till.widen((byte) 1));
    }

    @Test
    void widensTwo() {
        // Only this test has a note, which a table would lose.
        assertEquals(2, Till.widen((byte) 2));
    }

    @Test
    void widensThree() {
        assertEquals(3, Till.widen((byte) 3));
    }
}
