import static java.lang.annotation.ElementType.*;

import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;

/** Annotations in every place, with values of every type. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({TYPE, FIELD, METHOD, PARAMETER, CONSTRUCTOR, RECORD_COMPONENT, TYPE_USE})
    @Repeatable(Tags.class)
    @interface Tag {
        int value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(TYPE)
    @interface Tags {
        Tag[] value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Values {
        boolean z() default true;
        byte b() default -1;
        char c() default 'c';
        short s() default -2;
        long j() default Long.MIN_VALUE;
        float f() default -0f;
        double d() default Double.NaN;
        String text() default "\0\u00e9\ud83d\ude00";
        Class<?>[] types() default {void.class, int[].class};
        Thread.State state() default Thread.State.NEW;
        Tag nested() default @Tag(-3);
    }

    @interface Invisible {}

    @Values(j = 5, types = String.class)
    @Tag(1)
    @Tag(2)
    @Invisible
    static class Base<@Tag(3) T> implements @Tag(4) Cloneable {
        @Tag(5) List<@Tag(6) String> field;

        @Tag(7) Base(@Tag(8) int parameter) {}

        @Tag(9) int method(int plain, @Tag(10) @Invisible String marked) throws @Tag(11) Exception {
            return 0;
        }
    }

    static class Derived extends Base<String> {
        Derived() {
            super(0);
        }
    }

    record Entry(@Tag(12) List<@Tag(13) String> names) {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Values values = Derived.class.getAnnotation(Values.class);
        System.out.println(List.of(values.z(), values.b(), values.c(), values.s(), values.j(), values.f(), values.d(),
                values.text().chars().boxed().toList(), List.of(values.types()), values.state(), values.nested(), Base.class.getAnnotations().length));
        Show.value("default", () -> Values.class.getMethod("types").getDefaultValue());
        Show.value("repeated", () -> Base.class.getAnnotationsByType(Tag.class));
        Show.value("type parameter", () -> Base.class.getTypeParameters()[0].getAnnotations());
        Show.value("interfaces", Base.class::getAnnotatedInterfaces);
        Show.value("field", Base.class.getDeclaredField("field")::getAnnotations);
        Show.value("field type", Base.class.getDeclaredField("field")::getAnnotatedType);
        Show.value("constructor", Base.class.getDeclaredConstructor(int.class)::getAnnotations);
        Show.value("constructor parameters", Base.class.getDeclaredConstructor(int.class)::getParameterAnnotations);
        Method method = Base.class.getDeclaredMethod("method", int.class, String.class);
        Show.value("method", method::getAnnotations);
        Show.value("parameters", method::getParameterAnnotations);
        Show.value("exceptions", method::getAnnotatedExceptionTypes);
        RecordComponent component = Entry.class.getRecordComponents()[0];
        Show.value("component", component::getAnnotations);
        Show.value("component type", component::getAnnotatedType);
        Show.value("array", Base[].class::getAnnotations);
    }
}
