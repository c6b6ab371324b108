// flags: --enable-native-access=ALL-UNNAMED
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
import java.lang.foreign.StructLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** java.lang.foreign: downcalls, upcalls, structs, variadics, errno and heap access. */
@SuppressWarnings("restricted")
public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        MemorySegment address = SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name);
        return LINKER.downcallHandle(address, descriptor, options);
    }

    static MemorySegment callback(String name, FunctionDescriptor descriptor, Arena arena) throws Exception {
        MethodHandle target = MethodHandles.lookup().findStatic(Foreign.class, name, descriptor.toMethodType());
        return LINKER.upcallStub(target, descriptor, arena);
    }

    static MemorySegment same(MemorySegment struct) {
        return struct;
    }

    static float spill(byte a, double b, long c, int d, long e, int f, long g, int h, float i, long j) {
        System.gc();
        System.out.println(Arrays.asList(a, b, c, d, e, f, g, h, i, j));
        return i / 2;
    }

    static int mix(int a, long b, int c) {
        return a * c + (int) (b >> 32);
    }

    static void greet() {
        System.out.println("on a daemon: " + Thread.currentThread().isDaemon());
    }

    /** C passes the struct to Java, which returns it; then C changes it and returns it. */
    static void roundTrip(String name, MemoryLayout... members) throws Throwable {
        StructLayout layout = MemoryLayout.structLayout(members);
        MemorySegment struct = ARENA.allocate(layout);
        for (int i = 0; i < layout.byteSize() / Long.BYTES; i++) {
            struct.setAtIndex(JAVA_DOUBLE, i, i + 1);
        }
        MemorySegment result = (MemorySegment) function(name, FunctionDescriptor.of(layout, ADDRESS, layout))
                .invoke(ARENA, callback("same", FunctionDescriptor.of(layout, layout), ARENA), struct);
        System.out.println(name + " " + Arrays.toString(result.toArray(JAVA_DOUBLE)));
    }

    public static void main(String[] arguments) throws Throwable {
        System.loadLibrary("Foreign");
        roundTrip("integers", JAVA_LONG, JAVA_LONG);
        roundTrip("vectors", JAVA_DOUBLE, JAVA_DOUBLE);
        roundTrip("integer_first", JAVA_LONG, JAVA_DOUBLE);
        roundTrip("vector_first", JAVA_DOUBLE, JAVA_LONG);
        roundTrip("large", JAVA_DOUBLE, MemoryLayout.sequenceLayout(8, JAVA_LONG));

        FunctionDescriptor many = FunctionDescriptor.of(JAVA_FLOAT, JAVA_BYTE, JAVA_DOUBLE, JAVA_LONG, JAVA_INT,
                JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_FLOAT, JAVA_LONG);
        try (Arena arena = Arena.ofConfined()) {
            System.out.println((float) LINKER.downcallHandle(callback("spill", many, arena), many)
                    .invokeExact((byte) -1, 2.0, 3L, -4, 5L, 6, 7L, -8, 9f, 1L << 40));
        }
        MethodHandle absolute = function("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
        FunctionDescriptor mixing = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_INT);
        MethodHandle through = LINKER.downcallHandle(mixing);
        long sum = 0;
        for (int round = 0; round < 2; round++) {
            try (Arena arena = Arena.ofConfined()) {
                for (int i = 0; i < 150; i++) {
                    sum += (int) through.invokeExact(callback("mix", mixing, arena), -i, 1L << 33, 2);
                    sum += (long) absolute.invokeExact(-(1L << 40));
                }
            }
        }
        System.out.println(sum);
        function("on_new_thread", FunctionDescriptor.ofVoid(ADDRESS))
                .invokeExact(callback("greet", FunctionDescriptor.ofVoid(), ARENA));

        byte[] text = "..............".getBytes();
        int length = (int) function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT),
                Linker.Option.firstVariadicArg(2), Linker.Option.critical(true))
                .invokeExact(MemorySegment.ofArray(text).asSlice(2), ARENA.allocateFrom("%g %d"), 1.5, -7);
        System.out.println(new String(text, 0, 2 + length));

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        int status = (int) function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT),
                Linker.Option.captureCallState("errno")).invokeExact(state, -1);
        System.out.println(status + " " + state.get(JAVA_INT, 0));
    }
}
