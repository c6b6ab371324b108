// flags: --enable-native-access=ALL-UNNAMED
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;

/** Arguments reach a native method, and its result comes back, however many registers they need. */
@SuppressWarnings("restricted")
public class Signatures {
    static native boolean toBoolean(long bits);
    static native byte toByte(long bits);
    static native char toChar(long bits);
    static native short toShort(long bits);
    static native int toInt(long bits);
    static native float half(float value);
    static native double third(int value);
    native Object pick(int which, Object a, Object b);
    static native long narrow(boolean z, byte b, char c, short s);
    static native double spilled(int a, float b, long c, double d, byte e, float f, short g, double h, char i, long j,
            String k, int l);
    static native float manyFloats(float a, double b, float c, double d, float e, double f, float g, double h, float i,
            double j, int k, String l);
    static native Object manyWords(int a, long b, int c, long d, int e, long f, int g, long h, int i, long j, int k,
            long l, int m, long n, byte o, Object p, Object q);
    static native int overloaded(int[][] a);
    static native int overloaded(String a);
    static native int odd_name$é();
    static native int missing(long[] a);
    static synchronized native boolean locked();
    static native Object throwsAndReturnsJunk();

    /** Java_Digits_1x would also be the name of Digits_x, so a name that begins with 0 to 3 has no function. */
    static void namesThatBeginWithDigits() throws ReflectiveOperationException {
        int flags = ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC | ClassFile.ACC_NATIVE;
        MethodTypeDesc type = MethodTypeDesc.of(ConstantDescs.CD_int);
        Class<?> digits = MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Digits"),
                cls -> cls.withMethod("1x", type, flags, _ -> {}).withMethod("4x", type, flags, _ -> {})));
        for (String name : new String[] {"1x", "4x"}) {
            try {
                System.out.println(digits.getMethod(name).invoke(null));
            } catch (InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        System.loadLibrary("Signatures");
        for (long bits : new long[] {0x100, 2, 0x1234_5678_9ABC_DEF0L}) {
            System.out.println(toBoolean(bits) + " " + toByte(bits) + " " + (int) toChar(bits) + " " + toShort(bits)
                    + " " + toInt(bits));
        }
        System.out.println(half(3) + " " + third(1) + " " + narrow(true, (byte) -2, '\uFFFF', (short) -4));
        Signatures instance = new Signatures();
        System.out.println(instance.pick(0, "a", null) == instance);
        System.out.println(instance.pick(1, "a", null) + " " + instance.pick(2, "a", null));
        System.out.println(manyFloats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, "twelve"));
        System.out.println(manyWords(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, (byte) -15, null, "last"));
        System.out.println(overloaded(new int[0][]) + " " + overloaded("") + " " + odd_name$é() + " " + locked());
        namesThatBeginWithDigits();
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += spilled(i, 2, 3, 4, (byte) -5, 6, (short) -7, 8, '\t', 10, "eleven", 12) + toByte(i);
        }
        System.out.println(sum);
        try {
            missing(null);
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e + " at " + e.getStackTrace()[0]);
        }
        try {
            throwsAndReturnsJunk();
        } catch (IllegalStateException e) {
            System.out.println(e + " at " + e.getStackTrace()[0]);
        }
    }
}
