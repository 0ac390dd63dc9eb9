package shop;

public class Till {
    public static long charge(long cents) {
        if (cents < 0) throw new IllegalArgumentException("negative");
        return cents + 30;
    }

    public static String label(String item, char mark) {
        return item + mark;
    }

    public static int widen(byte small) {
        return small;
    }
}
