import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;

/** Proxies and serialization, which lean on reflection's darker corners. */
public class Proxies {
    interface Service {
        long add(int a, double b);

        void fail(Exception exception) throws IOException;

        default String greet(String name) {
            return "hello " + name + " " + add(1, 2);
        }
    }

    record Handler(long answer) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            System.out.println(method.getName() + Arrays.toString(arguments));
            if (method.getName().equals("fail")) {
                throw (Exception) arguments[0];
            }
            return method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, arguments) : answer;
        }
    }

    static class Plain {
        int origin = 1;
    }

    @SuppressWarnings("serial")
    static class Saved extends Plain implements Serializable {
        static final Object INITIALIZED = new Object();
        final List<Object> items;
        transient int lost = 2;

        Saved(Object... items) {
            this.items = List.of(items);
            origin = 3;
        }
    }

    public static void main(String[] args) throws Exception {
        Service service = (Service) Proxy.newProxyInstance(Service.class.getClassLoader(), new Class<?>[] {Service.class}, new Handler(7));
        Show.value("default", () -> service.greet("you"));
        Show.effect("declared", () -> service.fail(new IOException("declared")));
        Show.effect("undeclared", () -> service.fail(new Exception("undeclared")));
        Show.value("wrong result", service::hashCode);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Saved(service, Thread.State.NEW, new int[] {4}));
        }
        Saved copy = (Saved) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        Show.value("copy", () -> new Object[] {copy.origin, copy.lost, ((Service) copy.items.get(0)).add(0, 0), copy.items.get(1), copy.items.get(2)});
        System.out.println(ObjectStreamClass.lookup(Saved.class).getSerialVersionUID());
    }
}
