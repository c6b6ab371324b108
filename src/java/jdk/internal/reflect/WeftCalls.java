package jdk.internal.reflect;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import jdk.internal.access.SharedSecrets;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Reflective calls without method handles. The library's accessors still check receivers and counts, wrap
 * exceptions and show in stack traces; only their last step is a class that link/shortcuts/caller.c writes.
 * The methods here replace the library's that api/reflect_accessors.c lists.
 */
final class WeftCalls {
    /** Converts the arguments, calls one method or constructor, and boxes the result. */
    abstract static class Caller {
        abstract Object call(Object receiver, Object[] arguments) throws Throwable;
    }

    private static final class MethodCall extends DirectMethodHandleAccessor {
        @Stable
        private final Caller caller;

        MethodCall(Method method) {
            super(method, null, false);
            caller = callerOf(method, method.getDeclaringClass());
        }
    }

    private static final class ConstructorCall extends DirectConstructorHandleAccessor {
        @Stable
        private final Caller caller;

        ConstructorCall(Constructor<?> constructor, Class<?> type) {
            super(constructor, null);
            caller = callerOf(constructor, type);
        }

        @Override
        @ForceInline
        Object invokeImpl(Object[] arguments) throws Throwable {
            return caller.call(null, arguments);
        }
    }

    private WeftCalls() {}

    /** A constructor is run on a new instance of {@code type}. */
    private static native Caller write(Executable target, Class<?> type);

    private static Caller callerOf(Executable target, Class<?> type) {
        MethodHandleAccessorFactory.ensureClassInitialized(type);
        return write(target, type);
    }

    static MethodAccessor newMethodAccessor(ReflectionFactory factory, Method method, boolean callerSensitive) {
        if (callerSensitive || ReflectionFactory.useNativeAccessorOnly()
                || MethodHandleAccessorFactory.isSignaturePolymorphicMethod(method)) {
            Method root = SharedSecrets.getJavaLangReflectAccess().getRoot(method);
            return MethodHandleAccessorFactory.newMethodAccessor(root == null ? method : root, callerSensitive);
        }
        return new MethodCall(method);
    }

    /** The library's own accessors are all for caller-sensitive methods, and so never come here. */
    @ForceInline
    static Object invoke(DirectMethodHandleAccessor accessor, Object receiver, Object[] arguments) throws Throwable {
        return ((MethodCall) accessor).caller.call(receiver, arguments);
    }

    static ConstructorAccessorImpl newConstructorAccessor(Constructor<?> constructor) {
        return ReflectionFactory.useNativeAccessorOnly()
                ? DirectConstructorHandleAccessor.nativeAccessor(constructor)
                : new ConstructorCall(constructor, constructor.getDeclaringClass());
    }

    static ConstructorAccessorImpl newSerializingAccessor(Class<?> type, Constructor<?> inherited) {
        if (type.isInterface() || !inherited.getDeclaringClass().isAssignableFrom(type)) {
            throw new UnsupportedOperationException(inherited + " not a superclass of " + type.getName());
        }
        return Modifier.isAbstract(type.getModifiers()) || type == Class.class
                ? new InstantiationExceptionConstructorAccessorImpl(type.getName())
                : new ConstructorCall(inherited, type);
    }
}
