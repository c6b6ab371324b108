import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** One thread runs an initialiser; the others wait for its outcome, whatever interrupts them. */
public class InitializationRaces {
    static final int THREADS = 4;
    static final AtomicInteger runs = new AtomicInteger();
    static volatile CountDownLatch started;
    static volatile boolean failing;

    /** The body of the forged initialisers. */
    public static Object work() throws InterruptedException {
        runs.incrementAndGet();
        started.countDown();
        Thread.sleep(20);
        if (failing) {
            throw new IllegalStateException();
        }
        return "ready";
    }

    static void race(Thread.Builder builder, boolean fails) throws InterruptedException {
        Forge forge = new Forge("race");
        forge.type("Slow").with(type -> type.withField("state", CD_Object, ACC_STATIC)
                .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC,
                        code -> code.invokestatic(Forge.desc("InitializationRaces"), "work", Forge.GETTER)
                                .putstatic(Forge.desc("Slow"), "state", CD_Object).return_()));
        forge.type("Sub").extend("Slow").run(code -> code.getstatic(Forge.desc("Slow"), "state", CD_Object));
        runs.set(0);
        failing = fails;
        started = new CountDownLatch(1);

        Set<String> outcomes = ConcurrentHashMap.newKeySet();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            boolean first = i == 0, interrupted = i % 2 == 1;
            threads.add(builder.start(() -> {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
                Object outcome;
                try {
                    outcome = first ? forge.initialize("Slow") : forge.run("Sub");
                } catch (ReflectiveOperationException | LinkageError e) {
                    outcome = e.getClass().getSimpleName();
                }
                outcomes.add(outcome + (Thread.interrupted() == interrupted ? "" : " with a wrong interrupt status"));
            }));
            started.await();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(runs + " " + new TreeSet<>(outcomes));
    }

    public static void main(String[] args) throws InterruptedException {
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            race(builder, false);
            race(builder, true);
        }
    }
}
