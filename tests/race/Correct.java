// weft-only
// weft-flags: --enable-preview -Xrace:exitcode=0,log=races.log
// javac: --enable-preview --release 25 -Xlint:-preview
import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.math.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;

/** Correct programs, which pass plain data through each kind of synchronisation, on both kinds of thread. */
public class Correct {
    interface Task {
        void run() throws Throwable;
    }

    interface Sender {
        void send(Box box) throws Throwable;
    }

    static final class Box implements Delayed {
        int value;
        int atomic;
        volatile int number;
        volatile long wide;
        volatile Box link;

        Box touch() {
            value++;
            return this;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return 0;
        }

        @Override
        public int compareTo(Delayed other) {
            return 0;
        }
    }

    static final int ROUNDS = 20;
    static ThreadFactory threads;

    static Thread start(Task task) {
        Thread thread = threads.newThread(() -> {
            try {
                task.run();
            } catch (Throwable unexpected) {
                unexpected.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
        thread.start();
        return thread;
    }

    static void together(String name, Task... tasks) throws Exception {
        for (Thread thread : Arrays.stream(tasks).map(Correct::start).toList()) {
            thread.join();
        }
        RaceLog.requireNone(name);
    }

    /** Three threads repeat it. */
    static void contend(String name, Task task) throws Exception {
        Task loop = () -> {
            for (int round = 0; round < ROUNDS; round++) {
                task.run();
                Thread.yield();
            }
        };
        together(name, loop, loop, loop);
    }

    static void until(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            LockSupport.parkNanos(20_000);
        }
    }

    /** `receive` gives null while there is nothing. */
    static void channel(String name, int count, Sender sender, Callable<Box> receive) throws Exception {
        together(name, () -> {
            for (int sent = 0; sent < count; sent++) {
                sender.send(new Box().touch());
            }
        }, () -> {
            for (int received = 0; received < count; received++) {
                until(() -> receive.call() instanceof Box box && box.touch() != null);
            }
        });
    }

    static void signal(String name, Task send, Callable<Boolean> arrived) throws Exception {
        var box = new Box();
        together(name, () -> { until(arrived); box.touch(); }, () -> { box.touch(); send.run(); });
    }

    static void collections() throws Exception {
        for (var queue : List.<BlockingQueue<Box>>of(new ArrayBlockingQueue<>(2), new LinkedBlockingQueue<>(2),
                 new LinkedBlockingDeque<>(2), new PriorityBlockingQueue<>(), new DelayQueue<>(),
                 new SynchronousQueue<>(), new SynchronousQueue<>(true), new LinkedTransferQueue<>())) {
            channel(queue.getClass().getName(), ROUNDS, queue::put, queue::take);
        }
        for (var queue : List.<Queue<Box>>of(new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>())) {
            channel(queue.getClass().getName(), ROUNDS, queue::add, queue::poll);
        }
        for (var map : List.<Map<Integer, Box>>of(new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(),
                 new Hashtable<>(), Collections.synchronizedMap(new WeakHashMap<>()))) {
            int[] keys = new int[2];
            channel(map.getClass().getName(), 100, box -> map.put(keys[0]++, box),
                () -> map.get(keys[1]) instanceof Box box && ++keys[1] > 0 ? box : null);
            contend("merge", () -> map.computeIfAbsent(-1, _ -> new Box().touch()).getDelay(null));
        }
        for (var all : List.<Collection<Box>>of(new CopyOnWriteArrayList<>(), new CopyOnWriteArraySet<>(),
                 new ConcurrentSkipListSet<>(), ConcurrentHashMap.newKeySet())) {
            channel(all.getClass().getName(), 1, all::add, () -> all.stream().findAny().orElse(null));
        }
        var vector = new Vector<Box>();
        channel("Vector", ROUNDS, vector::add, () -> vector.isEmpty() ? null : vector.remove(0));
        var properties = new Properties();
        channel("Properties", 1, box -> properties.put("", box), () -> (Box) properties.get(""));
        var exchanger = new Exchanger<Box>();
        channel("Exchanger", ROUNDS, box -> exchanger.exchange(box).touch(), () -> exchanger.exchange(new Box().touch()));
    }

    static void locks() throws Exception {
        var box = new Box();
        var both = new ReentrantReadWriteLock();
        var stamped = new StampedLock();
        for (Lock lock : List.of(new ReentrantLock(), new ReentrantLock(true), both.writeLock(), stamped.asWriteLock())) {
            contend("lock", () -> { lock.lockInterruptibly(); box.touch(); lock.unlock(); });
            contend("tryLock", () -> { if (lock.tryLock()) { box.touch(); lock.unlock(); } });
        }
        contend("read and write", () -> {
            both.writeLock().lock();
            box.touch();
            both.readLock().lock();
            both.writeLock().unlock();
            Objects.hashCode(box.value);
            both.readLock().unlock();
        });
        contend("optimistic", () -> {
            long stamp = stamped.tryOptimisticRead();
            Thread.yield();
            int seen = box.value;
            stamp = stamped.validate(stamp) ? stamped.tryConvertToWriteLock(stamp) : 0;
            stamp = stamp == 0 ? stamped.writeLock() : stamp;
            box.value += seen;
            stamped.unlock(stamp);
        });
        contend("stamped readers", () -> {
            long stamp = stamped.writeLock();
            box.touch();
            stamp = stamped.tryConvertToReadLock(stamp);
            Objects.hashCode(box.value);
            stamped.unlock(stamp);
            Thread.yield();
            stamp = stamped.readLock();
            Objects.hashCode(box.value);
            long exclusive = stamped.tryConvertToWriteLock(stamp);
            if (exclusive != 0) box.touch();
            stamped.unlock(exclusive != 0 ? exclusive : stamp);
        });
        var permit = new Semaphore(1);
        contend("Semaphore", () -> { permit.acquire(); box.touch(); permit.release(); });
        var lock = new ReentrantLock();
        Condition changed = lock.newCondition();
        contend("Condition", () -> { lock.lock(); changed.signal(); changed.awaitNanos(box.touch().value % 2); box.touch(); lock.unlock(); });
        contend("wait", () -> { synchronized (box) { box.touch().notifyAll(); box.wait(0, 1); box.touch(); } });
        contend("exception", () -> {
            try {
                synchronized (box) {
                    throw new IllegalStateException("" + box.touch().value);
                }
            } catch (IllegalStateException expected) {
                Thread.onSpinWait();
            }
        });
        @SuppressWarnings("serial")
        var custom = new AbstractQueuedLongSynchronizer() {
            protected boolean tryAcquire(long count) {
                return compareAndSetState(0, 1);
            }

            protected boolean tryRelease(long count) {
                setState(0);
                return true;
            }
        };
        contend("synchronizer", () -> { custom.acquire(1); box.touch(); custom.release(1); });
        var latch = new CountDownLatch(1);
        signal("CountDownLatch", latch::countDown, () -> latch.await(1, TimeUnit.DAYS));
        var barrier = new CyclicBarrier(3, box::touch);
        contend("CyclicBarrier", () -> { barrier.await(); Objects.hashCode(box.value); });
        var phaser = new Phaser(3) {
            protected boolean onAdvance(int phase, int parties) {
                return box.touch() == null;
            }
        };
        contend("Phaser", () -> { phaser.arriveAndAwaitAdvance(); Objects.hashCode(box.value); });
    }

    static void atomics() throws Exception {
        var flag = new AtomicBoolean();
        signal("AtomicBoolean", () -> flag.lazySet(true), flag::get);
        var number = new AtomicInteger();
        signal("AtomicInteger", () -> number.updateAndGet(old -> 1), () -> number.compareAndSet(1, 2));
        var wide = new AtomicLong();
        signal("AtomicLong", wide::incrementAndGet, () -> wide.getAndSet(0) == 1);
        var numbers = new AtomicIntegerArray(3);
        signal("AtomicIntegerArray", () -> numbers.addAndGet(2, 1), () -> numbers.get(2) == 1);
        var wides = new AtomicLongArray(3);
        signal("AtomicLongArray", () -> wides.set(1, 1), () -> wides.getAcquire(1) == 1);
        var reference = new AtomicReference<Box>();
        channel("AtomicReference", 1, reference::set, reference::get);
        var references = new AtomicReferenceArray<Box>(2);
        channel("AtomicReferenceArray", 1, box -> references.compareAndSet(1, null, box), () -> references.get(1));
        var marked = new AtomicMarkableReference<Box>(null, false);
        channel("AtomicMarkableReference", 1, box -> marked.set(box, true), marked::getReference);
        var stamped = new AtomicStampedReference<Box>(null, 0);
        channel("AtomicStampedReference", 1, box -> stamped.compareAndSet(null, box, 0, 1), stamped::getReference);
        var box = new Box();
        signal("int updater", () -> AtomicIntegerFieldUpdater.newUpdater(Box.class, "number").lazySet(box, 1), () -> box.number == 1);
        signal("long updater", () -> AtomicLongFieldUpdater.newUpdater(Box.class, "wide").addAndGet(box, 1), () -> box.wide == 1);
        channel("updater", 1, sent -> AtomicReferenceFieldUpdater.newUpdater(Box.class, Box.class, "link").set(box, sent), () -> box.link);
        var adder = new LongAdder();
        var doubleAdder = new DoubleAdder();
        var most = new LongAccumulator(Math::max, 0);
        var doubleMost = new DoubleAccumulator(Math::max, 0);
        contend("adders", () -> { adder.increment(); doubleAdder.add(1); most.accumulate(adder.sum()); doubleMost.accumulate(ThreadLocalRandom.current().nextDouble()); });
    }

    static void varHandles() throws Exception {
        VarHandle handle = MethodHandles.lookup().findVarHandle(Box.class, "atomic", int.class);
        for (var mode : VarHandle.AccessMode.values()) {
            var box = new Box();
            MethodHandle access = handle.toMethodHandle(mode).bindTo(box);
            String name = mode.methodName();
            int operands = access.type().parameterCount();
            boolean stores = operands > 0 && !name.contains("BitwiseAnd"), atomic = !name.matches("[gs]et");
            boolean releases = !name.matches(".*(Acquire|Opaque|Plain)"), acquires = !name.matches(".*(Release|Opaque|Plain)");
            if (atomic && stores) {
                signal(name, () -> {
                    if (!releases) VarHandle.releaseFence();
                    while (Boolean.FALSE.equals(access.invokeWithArguments(List.of(0, 1).subList(2 - operands, 2)))) {}
                }, () -> (int) handle.getAcquire(box) == 1);
            } else if (atomic) {
                signal(name, () -> handle.setRelease(box, 1), () -> {
                    try {
                        boolean arrived = access.invokeWithArguments(List.of(-1).subList(0, operands)).equals(1);
                        if (!acquires) VarHandle.acquireFence();
                        return arrived;
                    } catch (Throwable impossible) {
                        throw new AssertionError(impossible);
                    }
                });
            }
        }
        var box = new Box();
        signal("fullFence", () -> { VarHandle.fullFence(); handle.setOpaque(box, 1); },
            () -> { int seen = (int) handle.getOpaque(box); VarHandle.fullFence(); return seen == 1; });
        signal("half fences", () -> { VarHandle.storeStoreFence(); handle.setOpaque(box, 2); },
            () -> { int seen = (int) handle.getOpaque(box); VarHandle.loadLoadFence(); return seen == 2; });
        VarHandle view = MethodHandles.byteBufferViewVarHandle(long[].class, java.nio.ByteOrder.nativeOrder());
        var direct = ByteBuffer.allocateDirect(16);
        signal("outside the heap", () -> view.setRelease(direct, 8, 1L), () -> (long) view.getAcquire(direct, 8) == 1);
    }

    @SuppressWarnings("serial")
    static final class Sum extends RecursiveTask<Box> {
        int depth;

        protected Box compute() {
            if (depth == 0) {
                Thread.yield();
                return new Box().touch();
            }
            Sum left = new Sum(), right = new Sum();
            left.depth = right.depth = depth - 1;
            invokeAll(left, right);
            left.join().value += right.join().value;
            return left.join();
        }
    }

    @SuppressWarnings("serial")
    static final class Fill extends CountedCompleter<Void> {
        final int[] cells;
        final int index;

        Fill(Fill parent, int[] cells, int index) {
            super(parent);
            this.cells = cells;
            this.index = index;
        }

        public void compute() {
            cells[index]++;
            for (int child = 2 * index + 1; child < Math.min(2 * index + 3, cells.length); child++) {
                addToPendingCount(1);
                new Fill(this, cells, child).fork();
            }
            Thread.yield();
            tryComplete();
        }
    }

    static void executors() throws Exception {
        var box = new Box();
        for (ExecutorService executor : List.of(Executors.newFixedThreadPool(2, threads), Executors.newCachedThreadPool(threads),
                 Executors.newSingleThreadExecutor(threads), Executors.newScheduledThreadPool(2, threads),
                 Executors.newThreadPerTaskExecutor(threads), new ForkJoinPool(3))) {
            var boxes = Stream.generate(Box::new).limit(ROUNDS).toList();
            try (executor) {
                var service = new ExecutorCompletionService<Box>(executor);
                for (int round = 0; round < ROUNDS; round++) {
                    executor.submit(box.touch()::touch).get().touch();
                    service.submit(box::touch);
                    service.take().resultNow().touch();
                }
                executor.invokeAll(boxes.stream().<Callable<Box>>map(each -> each.touch()::touch).toList());
                executor.invokeAny(List.<Callable<Box>>of(() -> new Box().touch(), () -> new Box().touch())).touch();
                CompletableFuture.supplyAsync(box::touch, executor).thenApplyAsync(Box::touch)
                    .thenCombine(CompletableFuture.supplyAsync(() -> new Box().touch(), executor), (a, b) -> b.touch())
                    .thenApplyAsync(Box::touch, CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS)).join().touch();
                boxes.forEach(each -> executor.execute(each.touch()::touch));
            }
            boxes.forEach(Box::touch);
            RaceLog.requireNone(executor.getClass().getName());
        }
        for (ScheduledExecutorService timer : List.of(Executors.newScheduledThreadPool(2, threads), new ForkJoinPool(2))) {
            try (timer) {
                var ticks = new CountDownLatch(5);
                var periodic = timer.scheduleAtFixedRate(() -> { box.touch(); ticks.countDown(); }, 0, 100, TimeUnit.MICROSECONDS);
                ticks.await();
                periodic.cancel(false);
            }
            box.touch();
        }
        try (var pool = new ForkJoinPool(3)) {
            var sum = new Sum();
            sum.depth = 6;
            pool.invoke(sum).touch();
            int[] cells = new int[60];
            pool.invoke(new Fill(null, cells, 0));
            Arrays.fill(cells, 0);
            pool.execute(box::touch);
            pool.awaitQuiescence(1, TimeUnit.DAYS);
            box.touch();
        }
        CompletableFuture<Void> consumed;
        try (var publisher = new SubmissionPublisher<Box>()) {
            consumed = publisher.consume(item -> box.value += item.touch().value);
            Stream.generate(Box::new).limit(100).map(Box::touch).forEach(publisher::submit);
        }
        consumed.get();
        var task = new FutureTask<>(box.touch()::touch);
        var timer = new Timer();
        timer.schedule(new TimerTask() { public void run() { task.run(); } }, 1);
        task.get().touch();
        timer.cancel();
        RaceLog.requireNone("tasks");
    }

    static void streams() throws Exception {
        var boxes = IntStream.range(0, 400).parallel().mapToObj(_ -> { Thread.yield(); return new Box().touch(); }).collect(Collectors.toList());
        boxes.parallelStream().forEach(Box::touch);
        var ordered = new ArrayList<Box>();
        boxes.parallelStream().map(Box::touch).forEachOrdered(ordered::add);
        boxes.parallelStream().collect(ArrayList<Box>::new, ArrayList::add, ArrayList::addAll).forEach(Box::touch);
        boxes.parallelStream().collect(Collectors.groupingByConcurrent(box -> box.hashCode() % 3)).values().forEach(List::clear);
        boxes.parallelStream().map(box -> new Box().touch()).sorted().distinct().reduce((a, b) -> a.touch()).get().touch();
        new HashSet<>(boxes).parallelStream().map(box -> "" + box.value).collect(Collectors.joining());
        int[] numbers = new int[9000];
        Arrays.parallelSetAll(numbers, i -> -i);
        Arrays.parallelSort(numbers);
        Arrays.parallelPrefix(numbers, Integer::sum);
        Arrays.fill(numbers, 0);
        new ConcurrentHashMap<>(boxes.stream().collect(Collectors.toMap(box -> box, box -> 1))).forEachKey(1, Box::touch);
        boxes.stream().gather(Gatherers.mapConcurrent(3, Box::touch)).limit(ROUNDS).forEach(Box::touch);
        RaceLog.requireNone("streams");
    }

    static void threads() throws Exception {
        var box = new Box();
        for (Thread child = start(box.touch()::touch); child.isAlive();) {
            Thread.sleep(1);
        }
        start(box.touch()::touch).join(Duration.ofDays(1));
        for (Task waiting : List.<Task>of(() -> Thread.sleep(1_000_000), new Semaphore(0)::acquire,
                 () -> until(Thread::interrupted), () -> until(Thread.currentThread()::isInterrupted),
                 () -> { synchronized (box) { box.wait(); } })) {
            Thread sleeper = start(() -> {
                try {
                    waiting.run();
                } catch (InterruptedException expected) {
                    Thread.onSpinWait();
                }
                box.touch();
            });
            box.touch();
            sleeper.interrupt();
            sleeper.join();
        }
        var group = new ThreadGroup("group");
        var member = Thread.ofPlatform().group(group).start(() -> {
            while (!Thread.interrupted()) LockSupport.park();
            box.touch();
        });
        box.touch();
        group.interrupt();
        member.join();
        var bound = ScopedValue.<Box>newInstance();
        ScopedValue.where(bound, box.touch()).call(() -> {
            try (var scope = StructuredTaskScope.open(StructuredTaskScope.Joiner.<Box>awaitAll(), c -> c.withThreadFactory(threads))) {
                var first = scope.fork(() -> bound.get().touch());
                var second = scope.fork(() -> new Box().touch());
                scope.join();
                return box.touch().value + first.get().value + second.get().value;
            }
        });
        var local = ThreadLocal.withInitial(Box::new);
        var stable = StableValue.supplier(() -> new Box().touch());
        var perClass = new ClassValue<Box>() {
            protected Box computeValue(Class<?> type) {
                return new Box().touch();
            }
        };
        contend("lazy values", () -> Objects.hash(local.get().touch(), stable.get().value, perClass.get(Box.class).value));
    }

    static void pipes() throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             var client = new Socket(server.getInetAddress(), server.getLocalPort()); var accepted = server.accept()) {
            signal("socket", () -> client.getOutputStream().write(1), () -> accepted.getInputStream().read() == 1);
            signal("end of stream", accepted::shutdownOutput, () -> client.getInputStream().read() < 0);
        }
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            signal("accept", () -> new Socket(server.getInetAddress(), server.getLocalPort()), () -> server.accept() != null);
        }
        Pipe pipe = Pipe.open();
        signal("pipe", () -> pipe.sink().write(ByteBuffer.allocate(1)), () -> pipe.source().read(ByteBuffer.allocate(1)) == 1);
        var in = new PipedInputStream();
        var out = new PipedOutputStream(in);
        signal("piped streams", () -> { out.write(1); out.close(); }, () -> in.read() == 1);
    }

    static class Sized {
        int size = -1;
    }

    static final class Key {
        final int[] digits = {1};
        int hash;
    }

    static final class Cached extends Sized {
        private int hash;
        private Key key;
        private String text;
        private List<String> parts;

        @Override
        public int hashCode() {
            int known = hash;
            if (known == 0) {
                hash = known = toString().hashCode();
            }
            return known;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }

        @Override
        public String toString() {
            if (text == null) {
                text = "cached " + 1;
            }
            return text;
        }

        int size() {
            if (size < 0) {
                size = key().digits[0];
            }
            return size;
        }

        Key key() {
            Key known = key;
            return known == null ? makeKey() : known;
        }

        private Key makeKey() {
            return key = new Key();
        }

        List<String> parts() {
            var known = parts;
            return known != null ? known : (parts = List.of("a", "b", "c"));
        }
    }

    static void readOnly() throws Exception {
        var cached = new Cached();
        var maps = Stream.<Map<String, Integer>>of(new HashMap<>(), new TreeMap<>(), new LinkedHashMap<>(), new IdentityHashMap<>())
            .peek(map -> map.put("a", 1)).flatMap(map -> Stream.of(map, Collections.unmodifiableMap(map))).toList();
        var values = List.of(new BigInteger("123456789012345678901234567890"), new BigDecimal("1.25"), new Date(0),
            URI.create("scheme://host/path"), Locale.of("nl", "BE"), new File("name"), UUID.randomUUID(), EnumSet.allOf(TimeUnit.class));
        var range = new TreeMap<>(Map.of(1, 1)).subMap(0, 2);
        var pattern = Pattern.compile("[a-z]+");
        var random = new Random(1);
        var buffer = new StringBuffer();
        var log = new PrintStream(new ByteArrayOutputStream());
        contend("read only", () -> {
            Objects.hash(cached, cached.parts(), values.hashCode(), values.toString(), random.nextGaussian());
            maps.forEach(map -> Objects.hash(map.keySet().iterator().next(), map.values().size(), map.entrySet()));
            log.printf("%s %d%n", buffer.append(pattern.matcher("a").matches()), 1);
            DateTimeFormatter.ISO_DATE.format(LocalDate.EPOCH);
        });
        Task unordered = () -> Objects.hash(cached.size(), cached.key().digits[0], range.size(), BreakIterator.getWordInstance());
        together("lazy caches", unordered, unordered);
        var turns = new RaceLog.Turns();
        DateFormat first = new SimpleDateFormat("y"), second = new SimpleDateFormat("y");
        together("a format each", () -> { first.format(new Date()); turns.pass(); }, () -> { turns.await(1); second.format(new Date()); });
        var own = new Box();
        var locked = new PrintStream(new OutputStream() { public void write(int b) { own.touch(); } });
        contend("under a PrintStream", () -> locked.print(1));
        char[] letters = new char[8];
        together("short read", () -> new StringReader("ab").read(letters), () -> letters[2]++);
        byte[] bytes = new byte[4];
        together("neighbours", () -> bytes[0]++, () -> bytes[1]++, () -> System.arraycopy(new byte[2], 0, bytes, 2, 2));
    }

    static final class Holder {
        static final Box BOX = new Box().touch();
        static int plain = 1;
    }

    interface Constants {
        int[] TABLE = {1, 2};
    }

    static class Parent {
        static { registry.add("parent"); }
    }

    static final class Child extends Parent {
        static int size() {
            return registry.size();
        }
    }

    interface Mixin {
        boolean REGISTERED = mixins.add("mixin");

        default int count() {
            return mixins.size();
        }
    }

    static final class Mixed implements Mixin {}

    static final class Broken {
        static { broken.add("broken"); Integer.parseInt(""); }
    }

    /** Its initialiser gives an instance away before it has finished. */
    static final class Eager implements Task {
        static final Thread USER = start(new Eager());
        static final Box BOX = new Box().touch();

        public void run() {
            BOX.touch();
        }
    }

    static final class Named {
        static { names.add("named"); }
    }

    static final class Reflected {
        static int[] table = {1};
    }

    enum Colour {
        RED;

        int shade = 1;
    }

    static final List<String> registry = new ArrayList<>(), names = new ArrayList<>();
    static final List<String> mixins = new ArrayList<>(), broken = new ArrayList<>();

    /** Relies on the lock that its superclass, or the VM, holds while it loads. */
    static final class CountingLoader extends ClassLoader {
        int requests;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            throw new ClassNotFoundException(name + requests++);
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            requests++;
            return super.loadClass(name);
        }
    }

    static Box invoke(MethodHandle source) {
        try {
            return (Box) source.invokeExact();
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    static void classes() throws Exception {
        contend("holder", () -> Objects.hash(Holder.BOX.value, Holder.plain, Constants.TABLE[1], Child.size()));
        contend("interface", () -> new Mixed().count());
        together("instance of an unfinished class", () -> Eager.USER.join());
        contend("failed initialiser", () -> {
            try {
                new Broken();
            } catch (LinkageError expected) {
                broken.size();
            }
        });
        contend("forName", () -> Objects.hash(Class.forName("Correct$Named"), names.size()));
        contend("reflection", () -> Objects.hash(((int[]) Reflected.class.getDeclaredField("table").get(null))[0]));
        contend("enum", () -> Objects.hash(Enum.valueOf(Colour.class, "RED").shade, EnumSet.allOf(Colour.class)));
        MethodHandle nothing = MethodHandles.zero(Box.class);
        for (CallSite site : List.of(new MutableCallSite(nothing), new VolatileCallSite(nothing))) {
            MethodHandle invoker = site.dynamicInvoker();
            channel("call site", 1, box -> site.setTarget(MethodHandles.constant(Box.class, box)), () -> invoke(invoker));
        }
        var loader = new CountingLoader();
        contend("loader", () -> {
            try {
                Class.forName("Missing", false, loader);
            } catch (ClassNotFoundException expected) {
                Thread.onSpinWait();
            }
        });
    }

    static final class Finalized {
        static final CountDownLatch done = new CountDownLatch(1);
        int value;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            value++;
            done.countDown();
        }
    }

    static void references() throws Exception {
        var cleaned = new CountDownLatch(1);
        var queue = new ReferenceQueue<Object>();
        Box state = new Box(), queued = new Box();
        var kept = new AtomicReference<Reference<Object>>();
        start(() -> {
            var owner = new Object();
            Cleaner.create().register(owner, () -> { state.touch(); cleaned.countDown(); });
            kept.set(new PhantomReference<>(owner, queue));
            state.touch();
            queued.touch();
            new Finalized().value++;
            Reference.reachabilityFence(owner);
        });
        until(() -> { System.gc(); return cleaned.getCount() + Finalized.done.getCount() == 0; });
        queue.remove();
        queued.touch();
        RaceLog.requireNone("references");
    }

    public static void main(String[] arguments) throws Exception {
        for (var builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            threads = builder.factory();
            classes();
            collections();
            locks();
            atomics();
            varHandles();
            executors();
            streams();
            threads();
            pipes();
            readOnly();
            references();
        }
        RaceLog.conclude();
    }
}
