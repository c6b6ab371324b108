import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Steps that should have come in the other order. */
class Order extends Corpus {
    private static volatile String resource;
    private static volatile boolean ready, stopping;
    private static volatile int first, second;

    @Fault(NULL)
    static void startedTooSoon(boolean fixed) throws Exception {
        Thread worker = new Thread(() -> resource.length());
        if (fixed) {
            resource = "open";
        }
        worker.start();
        resource = "open";
        worker.join();
    }

    @Fault(NULL)
    static void flagBeforeData(boolean fixed) throws Exception {
        together(() -> {
            ready = !fixed;
            resource = "open";
            ready = true;
        }, () -> {
            while (!ready) {
                Thread.onSpinWait();
            }
            resource.length();
        });
    }

    @Fault(NULL)
    static void closedUnderUser(boolean fixed) throws Exception {
        resource = "open";
        together(() -> resource = null, () -> {
            String seen = resource;
            if (seen != null) {
                (fixed ? seen : resource).length();
            }
        });
    }

    /** A driver is stopped when its count of requests falls to zero; a request tests the flag before it counts. */
    @Fault(ASSERTION)
    static void stoppedDuringRequest(boolean fixed) throws Exception {
        AtomicInteger users = new AtomicInteger(1);
        CountDownLatch unused = new CountDownLatch(1);
        Runnable leave = () -> {
            if (users.decrementAndGet() == 0) {
                unused.countDown();
            }
        };
        resource = "open";
        together(() -> {
            boolean admitted = !stopping;
            users.incrementAndGet();
            if (fixed ? !stopping : admitted) {
                check(resource != null);
            }
            leave.run();
        }, () -> {
            stopping = true;
            leave.run();
            unused.await();
            resource = null;
        });
    }

    /** The checker must come between the two writes of the first of ten. */
    @Fault(ASSERTION)
    static void oneAmongMany(boolean fixed) throws Exception {
        Work[] works = new Work[11];
        Arrays.fill(works, lockedIf(fixed, Order.class, () -> {
            first = 1;
            second = -1;
        }));
        works[10] = lockedIf(fixed, Order.class, () -> check(first + second == 0));
        together(works);
    }

    @Fault(ASSERTION)
    static void countedDownEarly(boolean fixed) throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        together(() -> {
            if (!fixed) {
                done.countDown();
            }
            first = 42;
            done.countDown();
        }, () -> {
            done.await();
            check(first == 42);
        });
    }

    @Fault(ASSERTION)
    static void shutdownIsNotTheEnd(boolean fixed) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        pool.execute(() -> first = 1);
        pool.execute(() -> second = 1);
        pool.shutdown();
        check(!fixed || pool.awaitTermination(1, TimeUnit.MINUTES));
        check(first + second == 2);
    }

    @Fault("uncaught java.util.concurrent.RejectedExecutionException")
    static void submittedAfterShutdown(boolean fixed) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        together(lockedIf(fixed, pool, pool::shutdown), lockedIf(fixed, pool, () -> {
            if (!pool.isShutdown()) {
                pool.execute(() -> first = 1);
            }
        }));
    }

    @Fault(ASSERTION)
    static void joinedWrongStage(boolean fixed) {
        CompletableFuture<Integer> source = CompletableFuture.supplyAsync(() -> 7);
        CompletableFuture<Void> stored = source.thenAccept(value -> first = value);
        (fixed ? stored : source).join();
        check(first == 7);
    }

    @Fault("exit status 3")
    static void sleepsInsteadOfWaiting(boolean fixed) throws Exception {
        Thread worker = Thread.ofPlatform().start(unchecked(() -> {
            Thread.sleep(60_000);
            ready = true;
        }));
        if (fixed) {
            worker.join();
        } else {
            Thread.sleep(60_000);
        }
        System.exit(ready ? 0 : 3);
    }

    @Fault(ASSERTION)
    static void oneReadIsOneMessage(boolean fixed) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            together(() -> {
                try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    socket.getOutputStream().write(1);
                    socket.getOutputStream().write(2);
                }
            }, () -> {
                try (Socket socket = server.accept()) {
                    byte[] message = new byte[2];
                    check((fixed ? socket.getInputStream().readNBytes(message, 0, 2)
                                 : socket.getInputStream().read(message)) == 2);
                }
            });
        }
    }
}
