// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Each case reads memory, writes it under another name, and reads it again. */
public class Aliasing {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long FLOAT = UNSAFE.objectFieldOffset(Aliasing.class, "fraction");
    private static final long WHOLE = UNSAFE.objectFieldOffset(Aliasing.class, "whole");
    private static final long ADDRESS = UNSAFE.allocateMemory(64);
    private static final Field FIXED = field("fixed"), SHARED = field("shared");
    private static final long SHARED_OFFSET = UNSAFE.staticFieldOffset(SHARED);

    private static int shared;
    private final int fixed = Integer.parseInt("1");
    private final int[] ints = new int[64];
    private final long[] longs = new long[8];
    private final byte[] bytes = new byte[64];
    private final ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    private float fraction;
    private int whole;
    private Object unknown = ints, nothing;
    private long offset = WHOLE;

    private static Field field(String name) {
        try {
            Field field = Aliasing.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException missing) {
            throw new AssertionError(missing);
        }
    }

    private int reflectively(int value) {
        int before = fixed;
        try {
            FIXED.setInt(this, value);
        } catch (IllegalAccessException refused) {
            throw new AssertionError(refused);
        }
        return fixed - before;
    }

    private void run() {
        Hot.show("a field as another type", i -> {
            fraction = 1;
            UNSAFE.putInt(this, FLOAT, i);
            return fraction;
        }, 0x40000000);
        Hot.show("part of a field", i -> {
            whole = 1;
            UNSAFE.putByte(this, WHOLE + 1, (byte) i);
            return whole;
        }, 1);
        Hot.show("an unknown offset", i -> {
            whole = 1;
            UNSAFE.putInt(this, offset, i);
            return whole;
        }, 7);
        Hot.show("a static field", i -> {
            shared = 1;
            UNSAFE.putInt(Aliasing.class, SHARED_OFFSET, i);
            return shared;
        }, 7);
        Hot.show("an unknown base", i -> {
            ints[1] = 1;
            UNSAFE.putLong(unknown, Unsafe.ARRAY_INT_BASE_OFFSET + 4, i);
            return ints[1];
        }, 7);
        Hot.show("half an element", i -> {
            longs[0] = -1;
            UNSAFE.putInt(longs, Unsafe.ARRAY_LONG_BASE_OFFSET + 4, i);
            return longs[0];
        }, 7);
        Hot.show("a base that is null", i -> {
            UNSAFE.putInt(ADDRESS, 1);
            UNSAFE.putShort(nothing, ADDRESS + 2, (short) i);
            return UNSAFE.getInt(ADDRESS);
        }, 7);
        Hot.show("an array that does not escape", i -> {
            short[] pair = {1, 2};
            UNSAFE.putIntUnaligned(pair, Unsafe.ARRAY_SHORT_BASE_OFFSET, i);
            return pair[0] + 1000 * pair[1];
        }, 0x30004);
        Hot.show("a buffer in a loop", i -> {
            int sum = bytes[5] = 1;
            for (int at = 0; at < 60; at++) {
                buffer.putInt(at, i + at);
                sum += bytes[5];
            }
            return sum;
        }, 0x1020304);
        Hot.show("a segment in a loop", i -> {
            MemorySegment segment = MemorySegment.ofArray(ints);
            Arrays.fill(ints, i);
            for (int at = 0; at < 63; at++) {
                segment.set(ValueLayout.JAVA_FLOAT, 4L * at + 4, Float.intBitsToFloat(ints[at] + 1));
            }
            return ints[63];
        }, 7);
        Hot.show("bulk operations", i -> {
            bytes[3] = 1;
            UNSAFE.setMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 8, (byte) i);
            ints[0] = bytes[3];
            UNSAFE.copyMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, ints, Unsafe.ARRAY_INT_BASE_OFFSET, 2);
            return ints[0];
        }, 7);
        Hot.show("a final field", this::reflectively, 7);
    }

    public static void main(String[] args) {
        new Aliasing().run();
    }
}
