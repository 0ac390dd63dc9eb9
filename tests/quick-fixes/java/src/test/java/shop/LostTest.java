package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LostTest {
    @Test
    private static void addsTheFee() {
        assertEquals(31, Till.charge(1));
    }

    /** The café's smallest bill. */
    void chargesForNothing() {
        assertEquals(30, Till.charge(0));
    }

    @Test
    int givesItsResult() { // no fix
        assertEquals(32, Till.charge(2));
        return 1;
    }

    class Labels {
        @Test
        void endWithTheMark() {
            assertEquals("tea!", Till.label("tea", '!'));
        }
    }
}
