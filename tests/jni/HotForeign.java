// flags: --enable-native-access=ALL-UNNAMED
// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default deopt
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.Arrays;

/** Downcalls through constant handles, which optimised code makes itself. */
@SuppressWarnings("restricted")
public class HotForeign {
    interface Call {
        Object make(int number) throws Throwable;
    }

    static final Linker LINKER = Linker.nativeLinker();
    static final Linker.Option ON_HEAP = Linker.Option.critical(true), ERRNO = Linker.Option.captureCallState("errno");
    static final MemorySegment STRUCT = Arena.global().allocateFrom(JAVA_LONG, 1, 2, 3, 4, 5);
    static final MemorySegment FORMAT = Arena.global().allocateFrom("%d %g %ld %d %d %d %s");
    static final SegmentAllocator RESULT = SegmentAllocator.prefixAllocator(Arena.global().allocate(64, 8));

    static final MethodHandle INTEGERS = echo(JAVA_LONG, JAVA_LONG), VECTORS = echo(JAVA_DOUBLE, JAVA_DOUBLE),
            INTEGER_FIRST = echo(JAVA_LONG, JAVA_DOUBLE), VECTOR_FIRST = echo(JAVA_DOUBLE, JAVA_LONG),
            LARGE = echo(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    static final MethodHandle SPILL = roundTrip("spill", FunctionDescriptor.of(JAVA_FLOAT, JAVA_BYTE, JAVA_DOUBLE,
            JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_FLOAT, JAVA_LONG));
    static final MethodHandle DISTURB = roundTrip("disturb", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT));
    static final MethodHandle CLOSE = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO);
    static final MethodHandle STRTOL =
            function("strtol", FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT), ERRNO, ON_HEAP);
    static final MethodHandle LDEXPF = function("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT), ON_HEAP);
    static final MethodHandle LDIV = function("ldiv",
            FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG), ON_HEAP);
    static final MethodHandle SPRINTF = function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT,
            JAVA_DOUBLE, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS), Linker.Option.firstVariadicArg(2), ON_HEAP);

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle CURRENT = SITE.dynamicInvoker();

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static MethodHandle roundTrip(String name, FunctionDescriptor descriptor) {
        try {
            MethodHandle target = MethodHandles.lookup().findStatic(HotForeign.class, name, descriptor.toMethodType());
            return LINKER.downcallHandle(LINKER.upcallStub(target, descriptor, Arena.global()), descriptor);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static MethodHandle echo(MemoryLayout... members) {
        MemoryLayout layout = MemoryLayout.structLayout(members);
        return roundTrip("same", FunctionDescriptor.of(layout, layout));
    }

    static MemorySegment same(MemorySegment struct) {
        return struct;
    }

    static float spill(byte a, double b, long c, int d, long e, int f, long g, int h, float i, long j) {
        return Arrays.hashCode(new double[] {a, b, c, d, e, f, g, h, i, j});
    }

    /** Moves the caller's objects, and revokes its code, while it is in the call. */
    static double disturb(int number) {
        if (number != 0) {
            System.gc();
            SITE.setTarget(MethodHandles.constant(int.class, number));
        }
        return number / 4.0;
    }

    static Object words(MemorySegment struct) {
        return Arrays.toString(struct.toArray(JAVA_LONG));
    }

    static void show(String label, Call call) {
        Hot.show(label, number -> {
            try {
                return call.make(number);
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            }
        }, 0, -7);
    }

    public static void main(String[] arguments) {
        show("integers", n -> words((MemorySegment) INTEGERS.invokeExact(RESULT, STRUCT)));
        show("vectors", n -> words((MemorySegment) VECTORS.invokeExact(RESULT, STRUCT)));
        show("integer first", n -> words((MemorySegment) INTEGER_FIRST.invokeExact(RESULT, STRUCT)));
        show("vector first", n -> words((MemorySegment) VECTOR_FIRST.invokeExact(RESULT, STRUCT)));
        show("large", n -> words((MemorySegment) LARGE.invokeExact(RESULT, STRUCT)));
        show("spill", n -> (float) SPILL.invokeExact((byte) n, 2.0, 3L, n - 4, 5L, 6, (long) n, -8, 9f + n, 1L << 40));
        show("disturbed", n -> {
            int[] held = {(int) CURRENT.invokeExact()};
            return (double) DISTURB.invokeExact(n) + " " + Arrays.toString(held) + (int) CURRENT.invokeExact();
        });
        show("errno", n -> (int) CLOSE.invokeExact(STRUCT, n - 1) + " " + STRUCT.get(JAVA_INT, 0));
        show("critical errno", n -> {
            int[] state = new int[2];
            MemorySegment text = MemorySegment.ofArray("12\0".getBytes());
            return (long) STRTOL.invokeExact(MemorySegment.ofArray(state).asSlice(4), text, MemorySegment.NULL, n + 99)
                    + Arrays.toString(state);
        });
        show("critical float", n -> (float) LDEXPF.invokeExact(1.5f, n));
        show("critical struct", n -> words((MemorySegment) LDIV.invokeExact(RESULT, n + 100L, 7L)));
        show("critical variadic", n -> {
            byte[] text = new byte[64];
            int length = (int) SPRINTF.invokeExact(MemorySegment.ofArray(text).asSlice(2), FORMAT, n, 1.5, 1L << 40, 4, 5,
                    n * 2, MemorySegment.ofArray("..end\0".getBytes()).asSlice(2));
            return new String(text, 2, length);
        });
    }
}
