import java.util.List;

/** The equals, hashCode and toString that records get from ObjectMethods. */
public class Records {
    record Empty() {}

    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, List<Integer> list) {}

    record Pair<A, B>(A first, B second) {}

    record Holder(int[] array) {}

    static final class Loud {
        final String name;

        Loud(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            System.out.println("equals " + name);
            return true;
        }

        @Override
        public int hashCode() {
            System.out.println("hashCode " + name);
            return name.length();
        }

        @Override
        public String toString() {
            System.out.println("toString " + name);
            return name;
        }
    }

    /** Differs from the others in one component. */
    static All variant(int n) {
        return new All(n == 0, (byte) (n == 1 ? -1 : 1), n == 2 ? '\uffff' : 'c', (short) (n == 3 ? -1 : 1), n == 4 ? -1 : 1,
                n == 5 ? 1L << 40 : 0, n == 6 ? -0f : 0f, n == 7 ? 0 : Double.NaN, n == 8 ? null : new String("text"),
                n == 9 ? null : List.of(1, 2));
    }

    public static void main(String[] args) {
        for (int n = 0; n <= 10; n++) {
            All one = variant(n), base = variant(-1);
            System.out.println(one.toString().replace('\uffff', '?') + " " + one.hashCode() + " " + one.equals(variant(n))
                    + " " + one.equals(base) + " " + base.equals(one));
        }
        Empty empty = new Empty();
        System.out.println(empty + " " + empty.hashCode() + " " + empty.equals(new Empty()) + empty.equals(null) + empty.equals(""));

        var pair = new Pair<>(new Loud("a"), new Loud("bb"));
        System.out.println(pair + " " + pair.hashCode() + " " + pair.equals(pair));
        System.out.println(pair.equals(new Pair<>(new Loud("c"), new Loud("d"))));
        System.out.println(pair.equals(new Pair<>(pair.first(), null)));

        int[] array = {1};
        System.out.println(new Holder(array).equals(new Holder(array)) + " " + new Holder(array).equals(new Holder(array.clone()))
                + " " + (new Holder(array).hashCode() == array.hashCode()));
        record Local(Pair<Empty, String> inner) {}
        System.out.println(new Local(new Pair<>(empty, null)));
    }
}
