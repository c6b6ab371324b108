import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Names, priorities, groups, daemons, thread locals, stack sizes and handlers. */
public class Identity {
    static final ThreadLocal<String> local = new ThreadLocal<>();
    static final InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
    static int depth;

    static String osName() throws Exception {
        return Files.readString(Path.of("/proc/thread-self/comm")).strip();
    }

    static void describe() {
        Thread self = Thread.currentThread();
        Show.value(self.getName(), () -> osName() + " " + self.getPriority() + " " + self.isDaemon() + " "
                + self.getThreadGroup() + " " + local.get() + " " + inherited.get());
        local.set("left behind");
    }

    static void run(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    static void recurse() {
        depth++;
        recurse();
    }

    static int depthWith(long stackSize) throws InterruptedException {
        depth = 0;
        run(new Thread(null, () -> Show.effect("recursion", Identity::recurse), "deep", stackSize));
        return depth;
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main + " " + main.getThreadGroup().getParent());
        inherited.set("inherited");
        run(new Thread(Identity::describe));
        run(Thread.ofPlatform().name("second").daemon().priority(2).unstarted(Identity::describe));
        ThreadGroup group = new ThreadGroup("low");
        group.setMaxPriority(3);
        run(new Thread(group, () -> {
            describe();
            Thread.currentThread().setName("renamed");
            Thread.currentThread().setPriority(9);
            describe();
            Thread[] members = new Thread[2];
            System.out.println(group.enumerate(members) + " " + members[0].getName());
        }, "third", 0, false));
        System.out.println(group.activeCount());

        System.out.println("a larger stack is deeper: " + (depthWith(1) * 4 < depthWith(8 << 20)));

        Thread.setDefaultUncaughtExceptionHandler((t, e) -> System.out.println("default: " + t.getName() + " " + e));
        Runnable failing = () -> {
            throw new IllegalStateException(Arrays.toString(new Throwable().getStackTrace()));
        };
        run(new Thread(failing, "failing"));
        run(Thread.ofPlatform().uncaughtExceptionHandler((t, e) -> {
            System.out.println("own: " + t.getState() + " " + t.isAlive());
            throw new Error("from the handler");
        }).unstarted(failing));

        Thread.ofPlatform().daemon().start(() -> Show.effect("never", () -> Thread.sleep(1_000_000)));
        new Thread(() -> Show.effect("outlives main", main::join)).start();
        failing.run();
    }
}
