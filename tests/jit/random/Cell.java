/** An object with a field of each type, which random programs make, lock, link and lose. */
class Cell implements Cloneable {
    boolean booleanField;
    byte byteField;
    short shortField;
    char charField;
    int intField;
    long longField;
    float floatField;
    double doubleField;
    volatile int volatileField;
    Cell next;
    Object object;

    Cell() {}

    Cell(int i, long l) {
        intField = i;
        longField = l;
    }

    Cell(double d, Cell next) {
        doubleField = d;
        this.next = next;
    }

    Cell nextOrThis() {
        return next != null ? next : this;
    }

    Cell plus(Cell other) {
        return new Cell(intField + other.intField, longField - other.longField);
    }

    synchronized int add(int amount) {
        return intField += amount;
    }

    synchronized int divide(int divisor) {
        return ++intField / divisor;
    }

    Cell copy() {
        try {
            return (Cell) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    long digest() {
        return (booleanField ? 1 : 0) + 3 * byteField + 5 * shortField + 7 * charField + 11L * intField + 13 * longField
                + 17L * Float.floatToIntBits(floatField) + 19 * Double.doubleToLongBits(doubleField)
                + 23L * volatileField + (next == null ? 0 : 29L * next.intField + 1) + (object == null ? 0 : 31);
    }
}
