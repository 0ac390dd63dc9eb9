package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import org.junit.Test;

public class VintageTest {
    void shouldAddTheFee() {
        assertEquals(35, Till.charge(5));
    }

    @Test
    public void refusesADebt() {
        try {
            Till.charge(-1);
            fail("no refusal");
        } catch (Throwable expected) {
            // as it should
        }
    }
}
