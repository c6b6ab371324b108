import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Correct programs, each of which meets something that a schedule must control. */
public class Scenes {
    private static volatile boolean done;
    private static volatile Object garbage;
    private static int runs;

    public static void main(String[] arguments) throws Exception {
        Scenes.class.getDeclaredMethod(arguments[0]).invoke(null);
    }

    private static void check(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }

    /** Runs them at once, on platform threads and then on virtual ones. */
    private static void together(Callable<?>... tasks) throws Exception {
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            try (ExecutorService executor = Executors.newThreadPerTaskExecutor(builder.factory())) {
                List<Future<?>> results = new ArrayList<>();
                for (Callable<?> task : tasks) {
                    results.add(executor.submit(task));
                }
                for (Future<?> result : results) {
                    result.get();
                }
            }
        }
    }

    static void fresh() throws Exception {
        System.out.println("noise");
        together(() -> System.err.append("noise"));
        check(++runs == 1);
    }

    static void failsLate() throws Exception {
        System.out.println("before the threads");
        together(() -> System.out.append("in a thread\n"));
        check(new Random().nextInt(20) != 0);
    }

    /** Prints all that a seed is to fix, after enough work for every tier and for collections. */
    static void trace() throws Exception {
        StringBuffer order = new StringBuffer();
        ConcurrentHashMap<Object, Integer> table = new ConcurrentHashMap<>();
        WeakReference<Object> weak = new WeakReference<>(new Object());
        LongAdder sum = new LongAdder();
        Callable<?> task = () -> {
            for (int i = 0; i < 600; i++) {
                garbage = new byte[8000];
                table.put(new Object(), runs++);
                sum.add(ThreadLocalRandom.current().nextInt(100));
                order.append(Thread.currentThread().threadId());
            }
            return null;
        };
        together(task, task, task);
        System.out.println(List.of(order.toString().hashCode(), table.values().toString().hashCode(), sum, Math.random(),
                                   System.nanoTime(), Instant.now(), weak.get() == null));
    }

    static void time() throws Exception {
        long start = System.nanoTime(), date = System.currentTimeMillis();
        together(() -> {
            Thread.sleep(60_000);
            return done = true;
        }, () -> {
            while (!done) {
                Thread.onSpinWait();
            }
            return null;
        }, () -> new SynchronousQueue<>().poll(1, TimeUnit.DAYS));
        LockSupport.parkUntil(date + TimeUnit.DAYS.toMillis(3));
        check(TimeUnit.NANOSECONDS.toHours(System.nanoTime() - start + 1_000_000) == 72);
    }

    /** Fails seldom, so in a process that has been rewound, after other runs that did the rarer things here. */
    static void failsRarely() throws Exception {
        InputStream early = new FileInputStream("letters");
        Thread other = Thread.ofPlatform().start(() -> garbage = new byte[300_000]);
        int draw = ThreadLocalRandom.current().nextInt(400);
        check(runs++ == 0 && early.read() == 'a' && new FileInputStream("letters").read() == 'a');
        System.out.println(draw + " " + new Object().hashCode() + " " + System.nanoTime());
        if (draw % 20 == 1) {
            System.gc();
        } else if (draw % 50 == 2) {
            new FileOutputStream("written").close();
        }
        other.join();
        if (draw == 0) {
            throw new IllegalStateException();
        }
    }

    static void synchronizers() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(2);
        Exchanger<Integer> exchanger = new Exchanger<>();
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        together(() -> barrier.await() + exchanger.exchange(1) + queue.take(),
                 () -> queue.offer(barrier.await() + exchanger.exchange(2), 1, TimeUnit.MINUTES));
    }

    /** The pool's threads and its timer outlive main, and are no deadlock. */
    static void daemons() throws Exception {
        var timer = Executors.newScheduledThreadPool(2, Thread.ofPlatform().daemon().factory());
        timer.scheduleAtFixedRate(() -> runs++, 0, 1, TimeUnit.SECONDS);
        timer.schedule(() -> { }, 1, TimeUnit.MINUTES).get();
    }

    static void references() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> weak = new WeakReference<>(new Object(), queue);
        together(() -> weak.refersTo(null));
        System.gc();
        check(queue.remove() == weak);
    }

    /** More than a socket's buffers hold goes each way, a timeout expires, and a close ends an accept. */
    static void sockets() throws Exception {
        byte[] message = new byte[6 << 20];
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            together(() -> {
                try (Socket socket = server.accept()) {
                    socket.getOutputStream().write(message);
                    return socket.getInputStream().read();
                }
            }, () -> {
                try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    socket.getInputStream().skipNBytes(message.length);
                    socket.setSoTimeout(60_000);
                    check(throwsA(SocketTimeoutException.class, socket.getInputStream()::read));
                    return null;
                }
            });
            Thread acceptor = Thread.ofPlatform().start(() -> check(throwsA(java.io.IOException.class, server::accept)));
            Thread.sleep(1000);
            ((AutoCloseable) server).close();
            acceptor.join();
        }
    }

    private static boolean throwsA(Class<?> kind, Callable<?> call) {
        try {
            call.call();
            return false;
        } catch (Exception e) {
            return kind.isInstance(e);
        }
    }

    static void channels() throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open(); ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)).configureBlocking(false);
            server.register(selector, SelectionKey.OP_ACCEPT);
            check(selector.select(60_000) == 0);
            together(() -> {
                while (server.accept() == null) {
                    selector.select();
                    selector.selectedKeys().clear();
                }
                return pipe.sink().write(ByteBuffer.allocate(1));
            }, () -> {
                SocketChannel.open(server.getLocalAddress()).close();
                return pipe.source().read(ByteBuffer.allocate(1));
            });
        }
    }

    /** Every run goes on from where the first byte left off. */
    static void files() throws Exception {
        try (InputStream in = Files.newInputStream(Path.of("letters"))) {
            check(in.read() == 'a');
            together(in::read);
            check(in.read() == 'd');
        }
    }

    static void process() throws Exception {
        Process child = new ProcessBuilder("cat").start();
        together(() -> {
            child.getOutputStream().write('x');
            child.getOutputStream().flush();
            return null;
        }, child.getInputStream()::read);
        child.getOutputStream().close();
        check(child.waitFor() == 0);
    }

    static void forever() throws Exception {
        together(() -> null);
        while (true) {
            Thread.sleep(1);
        }
    }
}
