package jdk.internal.reflect;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Reflective field access without method handles. Each accessor inherits the library's conversions and messages,
 * and replaces only the load and the store.
 */
final class WeftFields {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private WeftFields() {}

    static FieldAccessorImpl newAccessor(Field field, boolean readOnly) {
        MethodHandleAccessorFactory.ensureClassInitialized(field.getDeclaringClass());
        Class<?> type = field.getType();
        if (!type.isPrimitive()) return new OfObject(field, readOnly);
        if (type == int.class) return new OfInt(field, readOnly);
        if (type == long.class) return new OfLong(field, readOnly);
        if (type == boolean.class) return new OfBoolean(field, readOnly);
        if (type == double.class) return new OfDouble(field, readOnly);
        if (type == float.class) return new OfFloat(field, readOnly);
        if (type == byte.class) return new OfByte(field, readOnly);
        if (type == short.class) return new OfShort(field, readOnly);
        return new OfChar(field, readOnly);
    }

    private static boolean isStatic(Field field) {
        return Modifier.isStatic(field.getModifiers());
    }

    /** Where a field is. Every load acquires, which costs no more than a plain one. */
    private static final class Place {
        @Stable
        private final Class<?> holder;
        @Stable
        final long offset;
        private final boolean isStatic, isVolatile;

        Place(Field field) {
            holder = field.getDeclaringClass();
            isStatic = isStatic(field);
            isVolatile = Modifier.isVolatile(field.getModifiers());
            offset = isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
        }

        /** Static fields are in their class's mirror. */
        @ForceInline
        Object base(MethodHandleFieldAccessorImpl accessor, Object object, boolean storing) {
            if (isStatic) {
                return holder;
            }
            if (holder.isInstance(object)) {
                return object;
            }
            Objects.requireNonNull(object);
            throw storing ? accessor.newSetIllegalArgumentException(object) : accessor.newGetIllegalArgumentException(object);
        }

        @ForceInline
        void stored() {
            if (isVolatile) {
                UNSAFE.fullFence();
            }
        }
    }

    private static final class OfObject extends MethodHandleObjectFieldAccessorImpl {
        @Stable
        private final Place place;

        OfObject(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public Object get(Object object) {
            return UNSAFE.getReferenceVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void set(Object object, Object value) throws IllegalAccessException {
            ensureObj(object);
            if (isReadOnly()) {
                throwFinalFieldIllegalAccessException(value);
            }
            if (value != null && !field.getType().isInstance(value)) {
                throwSetIllegalArgumentException(value);
            }
            UNSAFE.putReferenceRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfInt extends MethodHandleIntegerFieldAccessorImpl {
        @Stable
        private final Place place;

        OfInt(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public int getInt(Object object) {
            return UNSAFE.getIntVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setInt(Object object, int value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setInt(object, value); // refuses
            }
            UNSAFE.putIntRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfLong extends MethodHandleLongFieldAccessorImpl {
        @Stable
        private final Place place;

        OfLong(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public long getLong(Object object) {
            return UNSAFE.getLongVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setLong(Object object, long value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setLong(object, value); // refuses
            }
            UNSAFE.putLongRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfBoolean extends MethodHandleBooleanFieldAccessorImpl {
        @Stable
        private final Place place;

        OfBoolean(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public boolean getBoolean(Object object) {
            return UNSAFE.getBooleanVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setBoolean(Object object, boolean value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setBoolean(object, value); // refuses
            }
            UNSAFE.putBooleanRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfDouble extends MethodHandleDoubleFieldAccessorImpl {
        @Stable
        private final Place place;

        OfDouble(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public double getDouble(Object object) {
            return UNSAFE.getDoubleVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setDouble(Object object, double value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setDouble(object, value); // refuses
            }
            UNSAFE.putDoubleRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfFloat extends MethodHandleFloatFieldAccessorImpl {
        @Stable
        private final Place place;

        OfFloat(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public float getFloat(Object object) {
            return UNSAFE.getFloatVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setFloat(Object object, float value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setFloat(object, value); // refuses
            }
            UNSAFE.putFloatRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfByte extends MethodHandleByteFieldAccessorImpl {
        @Stable
        private final Place place;

        OfByte(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public byte getByte(Object object) {
            return UNSAFE.getByteVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setByte(Object object, byte value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setByte(object, value); // refuses
            }
            UNSAFE.putByteRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfShort extends MethodHandleShortFieldAccessorImpl {
        @Stable
        private final Place place;

        OfShort(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public short getShort(Object object) {
            return UNSAFE.getShortVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setShort(Object object, short value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setShort(object, value); // refuses
            }
            UNSAFE.putShortRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }

    private static final class OfChar extends MethodHandleCharacterFieldAccessorImpl {
        @Stable
        private final Place place;

        OfChar(Field field, boolean readOnly) {
            super(field, null, null, readOnly, WeftFields.isStatic(field));
            place = new Place(field);
        }

        @Override
        public char getChar(Object object) {
            return UNSAFE.getCharVolatile(place.base(this, object, false), place.offset);
        }

        @Override
        public void setChar(Object object, char value) throws IllegalAccessException {
            if (isReadOnly()) {
                super.setChar(object, value); // refuses
            }
            UNSAFE.putCharRelease(place.base(this, object, true), place.offset, value);
            place.stored();
        }
    }
}
