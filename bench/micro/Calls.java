import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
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
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;
import java.util.zip.Adler32;

/** One call to or from C, or by reflection or a method handle. Argument: CASE. Every round checks its result. */
public final class Calls {
    interface Call {
        long make(int number) throws Throwable;
    }

    private static final int CALLS = 1_000_000;

    static Object kept;

    public static final class Cell {
        public int value;

        public Cell(int value) { this.value = value; }

        public int plus(int number) { return value + number & 63; }

        public int minus(int number) { return value - number & 63; }

        public int times(int number) { return value * number & 63; }

        public int without(int number) { return value & ~number; }
    }

    public static void main(String[] args) throws Throwable {
        Call call = switch (args[0]) {
            case "downcall" -> number -> (int) Libc.ABS.invokeExact(-number);
            case "critical" -> number -> (int) Libc.CRITICAL_ABS.invokeExact(-number);
            case "heap-array" -> number -> (long) Libc.CRITICAL_STRLEN.invokeExact(Libc.HEAP_TEXT);
            case "pointer" -> number -> (long) Libc.STRLEN.invokeExact(Libc.TEXT);
            case "doubles" -> number -> (long) (double) Libc.COPYSIGN.invokeExact((double) number, -1.0);
            case "struct" -> number ->
                ((MemorySegment) Libc.LDIV.invokeExact(Libc.SAME_BUFFER, (long) number, 7L)).get(JAVA_LONG, 8);
            case "variadic" -> number -> (int) Libc.SNPRINTF.invokeExact(Libc.BUFFER, 0L, Libc.NO_TEXT, number, 0.5);
            case "errno" -> number -> (int) Libc.CAPTURING_ABS.invokeExact(Libc.BUFFER, -number);
            case "upcall" -> number -> (int) Libc.ROUND_TRIP.invokeExact(number);
            case "jni" -> checksum(new Adler32());
            case "invoke" -> invoke(method("plus"));
            case "invoke-any" -> invoke(method("plus"), method("minus"), method("times"), method("without"));
            case "field" -> read(Cell.class.getField("value"), new Cell(5));
            case "construct" -> construct(Cell.class.getConstructor(int.class));
            case "proxy" -> proxy();
            case "handle" -> invokeExact(method("plus"), method("minus"), method("times"), method("without"));
            default -> throw new IllegalArgumentException(args[0]);
        };
        long first = round(call);
        Bench.perOperation(CALLS, () -> Bench.check(round(call), first));
    }

    private static long round(Call call) {
        long sum = 0;
        try {
            for (int number = 0; number < CALLS; number++) {
                sum += call.make(number);
            }
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
        return sum;
    }

    @SuppressWarnings("restricted")
    private static final class Libc {
        static final Linker LINKER = Linker.nativeLinker();
        static final FunctionDescriptor OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        static final FunctionDescriptor OF_TEXT = FunctionDescriptor.of(JAVA_LONG, ADDRESS);

        static final MemorySegment BUFFER = Arena.global().allocate(16, 8);
        static final SegmentAllocator SAME_BUFFER = SegmentAllocator.prefixAllocator(BUFFER);
        static final MemorySegment TEXT = Arena.global().allocateFrom("weft");
        static final MemorySegment NO_TEXT = Arena.global().allocateFrom("");
        static final MemorySegment HEAP_TEXT = MemorySegment.ofArray(TEXT.toArray(JAVA_BYTE));

        static final MethodHandle ABS = link("abs", OF_INT);
        static final MethodHandle CRITICAL_ABS = link("abs", OF_INT, Linker.Option.critical(false));
        static final MethodHandle CAPTURING_ABS = link("abs", OF_INT, Linker.Option.captureCallState("errno"));
        static final MethodHandle STRLEN = link("strlen", OF_TEXT);
        static final MethodHandle CRITICAL_STRLEN = link("strlen", OF_TEXT, Linker.Option.critical(true));
        static final MethodHandle COPYSIGN = link("copysign", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE));
        static final MethodHandle LDIV =
                link("ldiv", FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG));
        static final MethodHandle SNPRINTF =
                link("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE),
                        Linker.Option.firstVariadicArg(3));
        /** A downcall to an upcall. */
        static final MethodHandle ROUND_TRIP = LINKER.downcallHandle(
                LINKER.upcallStub(MethodHandles.identity(int.class), OF_INT, Arena.global()), OF_INT);

        static MethodHandle link(String name, FunctionDescriptor descriptor, Linker.Option... options) {
            return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
        }
    }

    /** Neither VM has an intrinsic for the update by one byte. */
    private static Call checksum(Adler32 checksum) {
        return number -> {
            checksum.reset();
            checksum.update(number);
            return checksum.getValue();
        };
    }

    private static Method method(String name) throws NoSuchMethodException {
        return Cell.class.getMethod(name, int.class);
    }

    private static Call invoke(Method... methods) {
        Cell cell = new Cell(5);
        return number -> (int) methods[number & methods.length - 1].invoke(cell, number & 63);
    }

    private static Call read(Field field, Cell cell) {
        Field[] fields = {field};
        return number -> (int) fields[0].get(cell);
    }

    private static Call construct(Constructor<Cell> constructor) {
        Constructor<?>[] constructors = {constructor};
        return number -> ((Cell) (kept = constructors[0].newInstance(number & 63))).value;
    }

    private static Call proxy() {
        Cell cell = new Cell(5);
        IntUnaryOperator[] proxies = {(IntUnaryOperator) Proxy.newProxyInstance(null, new Class<?>[] {IntUnaryOperator.class},
                (proxy, method, arguments) -> cell.plus((int) arguments[0]))};
        return number -> proxies[0].applyAsInt(number & 63);
    }

    private static Call invokeExact(Method... methods) throws IllegalAccessException {
        MethodHandle[] handles = new MethodHandle[methods.length];
        for (int i = 0; i < methods.length; i++) {
            handles[i] = MethodHandles.lookup().unreflect(methods[i]).bindTo(new Cell(5))
                    .asType(MethodType.methodType(long.class, int.class));
        }
        return number -> (long) handles[number & handles.length - 1].invokeExact(number);
    }
}
