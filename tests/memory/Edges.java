import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Start, termination, interrupt, class initialisation and finalization order what comes before them. Each wait is a
 * loop with nothing else in it, which never ends if a compiler keeps the value in a register.
 */
public class Edges {
    static final int ROUNDS = 20;
    static final VarHandle FLAGS = MethodHandles.arrayElementVarHandle(boolean[].class);
    static final AtomicInteger finalized = new AtomicInteger(), wrong = new AtomicInteger();
    static int data;
    static volatile boolean flag;

    static final class Lazy {
        static int[] table = new int[100_000];

        static {
            java.util.Arrays.fill(table, 1);
        }
    }

    static final class Mortal {
        int value = 1;

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            check(value == 1);
            finalized.incrementAndGet();
        }
    }

    static void check(boolean condition) {
        wrong.addAndGet(condition ? 0 : 1);
    }

    static void report(String edge) {
        System.out.println(edge + ": " + wrong.getAndSet(0));
    }

    static void lifeCycle(Crew crew, int round) throws Exception {
        data = round;
        Thread thread = crew.start(() -> {
            check(data == round);
            flag = true;
            while (!Thread.currentThread().isInterrupted()) { }
            check(data == round + 1);
            data = round + 2;
        });
        Crew.await(() -> flag);
        flag = false;
        data = round + 1;
        thread.interrupt();
        if (round % 2 == 0) {
            thread.join();
        }
        while (thread.isAlive()) { }
        check(data == round + 2);
    }

    static void progress(Crew.Work loop, Runnable end) throws Exception {
        Thread thread = Crew.PLATFORM.start(loop);
        Thread.sleep(40);
        end.run();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            lifeCycle(round < ROUNDS / 2 ? Crew.PLATFORM : Crew.VIRTUAL, round);
        }
        report("start, interrupt and termination");

        boolean[] flags = new boolean[2];
        progress(() -> { while (!flag) { } }, () -> flag = true);
        progress(() -> { while (!(boolean) FLAGS.getOpaque(flags, 0)) { } }, () -> FLAGS.setOpaque(flags, 0, true));
        progress(() -> {
            for (boolean done = false; !done;) {
                synchronized (flags) { done = flags[1]; }
            }
        }, () -> { synchronized (flags) { flags[1] = true; } });

        Crew.mixed(8, index -> () -> check(Lazy.table[Lazy.table.length - 1] == 1));
        report("class initialisation");

        for (int i = 0; i < 1000; i++) {
            Reference.reachabilityFence(new Mortal());
        }
        while (finalized.get() < 900) {
            System.gc();
            Thread.sleep(1);
        }
        report("constructor before finalizer");
    }
}
