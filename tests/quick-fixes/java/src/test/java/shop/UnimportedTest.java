package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

class UnimportedTest {
    void shouldAddTheFee() {
        assertEquals(35, Till.charge(5));
    }
}
