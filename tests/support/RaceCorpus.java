import java.io.*;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.text.DecimalFormat;
import java.text.SimpleDateFormat;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Racy programs, each with a corrected twin. A program is two halves, which two threads run one after the other. */
final class RaceCorpus {
    interface Half {
        void run() throws Throwable;
    }

    interface Program {
        List<Half> make(State state, boolean corrected) throws Throwable;
    }

    interface Use<T> {
        void on(T shared) throws Throwable;
    }

    static class Base {
        int inherited;
    }

    static final class State extends Base {
        static int sharedCount;
        static long sharedTotal;
        static Object sharedObject;
        boolean flag;
        byte small, neighbour;
        char letter;
        short half;
        int value, other;
        long wide;
        float single;
        double precise;
        String text, name;
        List<String> list;
        State next;
        volatile boolean ready, unrelated;

        synchronized void lockedIncrement() {
            value++;
        }

        static synchronized void incrementUnderClassLock(State state) {
            state.value++;
        }

        List<String> lazyList() {
            if (list == null) {
                list = new ArrayList<>();
            }
            return list;
        }

        String cachedName() {
            return name != null ? name : (name = "state");
        }

        int nextNumber() {
            if (other == 0) {
                other = 1;
            }
            return other++;
        }

        boolean claim() {
            if (other == 0) {
                other = 1;
                return true;
            }
            return false;
        }

        String firstOf(String offered) {
            if (text == null) {
                text = offered;
            }
            return text;
        }

        String takeText() {
            String taken = text;
            if (taken != null) {
                text = null;
            }
            return taken;
        }

        long startTime() {
            if (wide == 0) {
                wide = System.nanoTime();
            }
            return wide;
        }

        boolean firstTime() {
            if (flag) {
                return false;
            }
            flag = true;
            return true;
        }
    }

    static final class Sheep implements Cloneable {
        int wool;

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    private record Case(String name, String subject, Program program) {}

    private static final VarHandle VALUE, OTHER;
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int WARM_UPS = 40;
    private static final List<Case> cases = new ArrayList<>();

    static {
        try {
            VALUE = MethodHandles.lookup().findVarHandle(State.class, "value", int.class);
            OTHER = MethodHandles.lookup().findVarHandle(State.class, "other", int.class);
        } catch (ReflectiveOperationException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private RaceCorpus() {}

    private static void use(Object value) {}

    private static Half under(Object monitor, Half half) {
        return () -> {
            synchronized (monitor) {
                half.run();
            }
        };
    }

    private static Half under(Lock lock, Half half) {
        return () -> {
            lock.lock();
            try {
                half.run();
            } finally {
                lock.unlock();
            }
        };
    }

    private static void add(String name, String subject, Program program) {
        cases.add(new Case(name, subject, program));
    }

    /** Corrected by a lock, of either kind in turn. */
    private static <T> void shared(String name, String subject, Callable<T> maker, Use<T> first, Use<T> second) {
        boolean monitor = cases.size() % 2 == 0;
        add(name, subject, (state, corrected) -> {
            T object = maker.call();
            var lock = new ReentrantLock();
            return List.<Half>of(() -> first.on(object), () -> second.on(object)).stream()
                .map(half -> !corrected ? half : monitor ? under(state, half) : under(lock, half))
                .toList();
        });
    }

    private static void field(String field, Use<State> first, Use<State> second) {
        shared(field, "State." + field, State::new, first, second);
    }

    /** The value is written before `send` and read after `receive`. */
    private static List<Half> message(State s, Half send, Half receive) {
        return List.of(() -> { s.value = 1; send.run(); }, () -> { receive.run(); use(s.value); });
    }

    private static void fields() {
        field("flag", s -> s.flag = true, s -> use(s.flag));
        field("small", s -> { s.small = 1; s.neighbour = 1; }, s -> s.small = 2);
        field("letter", s -> use(s.letter), s -> s.letter = 'x');
        field("half", s -> s.half++, s -> s.half--);
        field("value", s -> s.value++, s -> s.value++);
        field("wide", s -> s.wide = System.nanoTime(), s -> use(System.nanoTime() - s.wide));
        field("single", s -> s.single = 1, s -> use(s.single));
        field("precise", s -> s.precise += 1, s -> s.precise *= 2);
        field("text", s -> s.text = "new credentials", s -> use(s.text));
        field("sharedCount", s -> State.sharedCount++, s -> State.sharedCount++);
        field("sharedTotal", s -> use(State.sharedTotal), s -> State.sharedTotal = 2);
        field("sharedObject", s -> State.sharedObject = new State(), s -> use(State.sharedObject));
        field("list", s -> s.lazyList(), s -> s.lazyList());
        field("other", s -> s.nextNumber(), s -> s.nextNumber());
        field("other", s -> s.claim(), s -> s.claim());
        field("text", s -> s.firstOf("a"), s -> s.firstOf("b"));
        field("wide", s -> s.startTime(), s -> s.startTime());
        shared("take", "State.text", () -> { var s = new State(); s.text = ""; return s; },
            s -> s.takeText(), s -> s.takeText());
        field("value", s -> { s.value++; s.cachedName(); }, s -> { s.cachedName(); s.value++; });
        field("value", s -> { s.value++; System.out.flush(); }, s -> { System.out.print(""); s.value++; });
        field("value", s -> { s.value++; Math.random(); new Random(); }, s -> { new Random(); Math.random(); s.value++; });
        field("flag", s -> s.firstTime(), s -> s.firstTime());
        field("value", s -> { for (int i = 0; i < 3000; i++) s.value += i; }, s -> use(s.value));
        field("value", s -> { s.next = new State(); s.next.value = 1; }, s -> use(s.next.value));
        field("value", s -> VALUE.set(s, 1), s -> use((int) VALUE.get(s)));
        field("wide", s -> State.class.getDeclaredField("wide").setLong(s, 1), s -> use(s.wide));
        field("text", s -> s.text = "", s -> State.class.getDeclaredField("text").get(s));
        field("half", s -> s.half = 1,
            s -> MethodHandles.lookup().findGetter(State.class, "half", short.class).invoke(s));
        shared("inherited", "Base.inherited", State::new, s -> s.inherited = 1, s -> use(((Base) s).inherited));
        shared("clone", "Sheep.wool", Sheep::new, sheep -> sheep.wool++, sheep -> sheep.copy());
    }

    private static void arrays() {
        shared("booleans", "element 5 of boolean[]", () -> new boolean[8], a -> a[5] = true, a -> use(a[5]));
        shared("bytes", "element 1 of byte[]", () -> new byte[4], a -> a[1] = a[2] = 1, a -> use(a[1]));
        shared("chars", "element 3 of char[]", () -> new char[4], a -> use(a[3]), a -> a[3] = 'x');
        shared("shorts", "element 0 of short[]", () -> new short[4], a -> a[0]++, a -> a[0]++);
        shared("ints", "element 2 of int[]", () -> new int[4], a -> a[2] = 1, a -> a[2] = 2);
        shared("longs", "element 1 of long[]", () -> new long[4], a -> a[1] = 1, a -> use(a[1]));
        shared("floats", "element 3 of float[]", () -> new float[4], a -> a[3] = 1, a -> use(a[3]));
        shared("doubles", "element 0 of double[]", () -> new double[4], a -> use(a[0]), a -> a[0] = 1);
        shared("objects", "element 1 of java.lang.String[]", () -> new String[2], a -> a[1] = "", a -> use(a[1]));
        shared("matrix", "element 2 of int[]", () -> new int[3][3], a -> a[1][2] = 1, a -> use(a[1][2]));
        shared("large array", "element 70000 of int[]", () -> new int[80_000], a -> a[70_000]++, a -> a[70_000]++);
        shared("loop", "element 99 of int[]", () -> new int[200],
            a -> { for (int i = 0; i < 100; i++) a[i] = i; }, a -> { for (int i = 99; i < 200; i++) a[i] = i; });
        shared("loop of bytes", "element 501 of byte[]", () -> new byte[1000],
            a -> { for (int i = 0; i < 502; i++) a[i] = 1; }, a -> { for (int i = 501; i < 999; i++) a[i]++; });
        shared("copy to", "element 3", () -> new int[8], a -> System.arraycopy(new int[4], 0, a, 2, 4), a -> use(a[3]));
        shared("copy from", "element 6", () -> new byte[8], a -> a[6] = 1, a -> System.arraycopy(a, 5, a, 0, 2));
        shared("array clone", "element 1", () -> new long[2], a -> a[1] = 1, a -> a.clone());
        shared("copyOf", "Arrays.copyOf", () -> new Object[2], a -> a[1] = a, a -> Arrays.copyOf(a, 4));
        shared("fill", "Arrays.fill", () -> new int[40], a -> Arrays.fill(a, 7), a -> use(a[33]));
        shared("sort", "Arrays.sort", () -> new int[] {3, 2, 1}, a -> Arrays.sort(a), a -> use(a[0]));
        shared("equals", "Arrays.equals", () -> new byte[40], a -> a[20] = 0, a -> Arrays.equals(a, new byte[40]));
        shared("hashCode", "Arrays.hashCode", () -> new int[40], a -> a[20] = 1, a -> Arrays.hashCode(a));
        shared("new String", "String.<init> at", () -> new char[4], a -> a[3] = 'x', a -> use(new String(a, 2, 2)));
        shared("read into", "element 3", () -> new char[8], a -> new StringReader("ab").read(a, 2, 6), a -> use(a[3]));
        shared("write from", "element 5", () -> new byte[8], a -> a[5]++, a -> OutputStream.nullOutputStream().write(a));
        shared("element handle", "element 1", () -> new int[2], a -> INTS.set(a, 1, 5), a -> use(a[1]));
        shared("view handle", "element 9", () -> new byte[16], a -> VIEW.set(a, 3, 5L), a -> use(a[9]));
        shared("segment", "element 2", () -> new int[4],
            a -> MemorySegment.ofArray(a).setAtIndex(ValueLayout.JAVA_INT, 2, 1), a -> use(a[2]));
    }

    private static void library() {
        shared("HashMap", "HashMap.get at", HashMap<Integer, Integer>::new, m -> m.put(1, 1), m -> m.get(1));
        shared("inserts", "HashMap.put at", HashMap<Integer, Integer>::new, m -> m.put(1, 1), m -> m.put(2, 2));
        shared("access order", "LinkedHashMap.get at", () -> {
            var map = new LinkedHashMap<Integer, Integer>(4, 1, true);
            map.putAll(new TreeMap<>(Map.of(1, 1, 2, 2)));
            return map;
        }, m -> m.get(1), m -> m.get(2));
        shared("TreeMap", "TreeMap.put at", TreeMap<Integer, Integer>::new, m -> m.put(1, 1), m -> m.size());
        shared("WeakHashMap", "WeakHashMap.get at", WeakHashMap<String, Integer>::new, m -> m.put("", 1), m -> m.get(""));
        shared("EnumMap", "EnumMap.put at", () -> new EnumMap<TimeUnit, Integer>(TimeUnit.class),
            m -> m.put(TimeUnit.DAYS, 1), m -> m.put(TimeUnit.HOURS, 1));
        shared("HashSet", "HashSet.add at", HashSet<Integer>::new, s -> s.add(1), s -> s.contains(1));
        shared("ArrayList", "ArrayList.add at", ArrayList<Integer>::new, l -> l.add(1), l -> l.add(2));
        shared("iteration", "iterator at", ArrayList<Integer>::new, l -> l.add(1), l -> { for (var e : l) use(e); });
        shared("stream", "ArrayList.add at", ArrayList<Integer>::new, l -> l.add(1), l -> l.stream().toList());
        shared("concatenation", "toString at", ArrayList<Integer>::new, l -> l.add(1), l -> use("" + l));
        shared("format", "toString at", ArrayList<Integer>::new, l -> l.add(1), l -> "%s".formatted(l));
        shared("copy of a list", "List.copyOf at", ArrayList<Integer>::new, l -> l.add(1), l -> List.copyOf(l));
        shared("drainTo", "ArrayList.add at", ArrayList<Integer>::new,
            l -> new LinkedBlockingQueue<>(List.of(1)).drainTo(l), l -> l.size());
        shared("method reference", "ArrayList.add at RaceCorpus.java", ArrayList<Integer>::new,
            l -> Optional.of(1).ifPresent(l::add), l -> l.size());
        shared("reflective call", "ArrayList.clear at", ArrayList<Integer>::new,
            l -> List.class.getMethod("clear").invoke(l), l -> l.size());
        shared("LinkedList", "LinkedList.add at", LinkedList<Integer>::new, l -> l.add(1), l -> l.peek());
        shared("ArrayDeque", "ArrayDeque.poll at", ArrayDeque<Integer>::new, q -> q.add(1), q -> q.poll());
        shared("heap", "PriorityQueue.offer at", PriorityQueue<Integer>::new, q -> q.offer(1), q -> q.offer(2));
        shared("BitSet", "BitSet.set at", BitSet::new, b -> b.set(1), b -> b.set(2));
        shared("builder", "StringBuilder.append at", StringBuilder::new, b -> b.append("a"), b -> b.append(1));
        shared("date format", "Format.format at", () -> new SimpleDateFormat("y"),
            f -> f.format(new Date(0)), f -> f.format(new Date(1L << 40)));
        shared("number format", "Format.parse at", DecimalFormat::new, f -> f.parse("1"), f -> f.parse("22"));
        shared("Calendar", "Calendar.set at", Calendar::getInstance, c -> c.set(1, 2000), c -> c.get(1));
        shared("Matcher", "Matcher.find at", () -> Pattern.compile("a").matcher("aa"), m -> m.find(), m -> m.find());
        shared("ByteBuffer", "Buffer.putInt at", () -> ByteBuffer.allocate(8), b -> b.putInt(1), b -> b.flip());
        shared("joiner", "Joiner.add at", () -> new StringJoiner(","), j -> j.add(""), j -> j.length());
        shared("checksum", "CRC32.update at", CRC32::new, c -> c.update(1), c -> c.getValue());
        shared("generator", "nextInt at", RandomGenerator::getDefault, g -> g.nextInt(), g -> g.nextInt());
        shared("Mac", "Mac.update at", () -> {
            var mac = Mac.getInstance("HmacMD5");
            mac.init(new SecretKeySpec(new byte[1], "HmacMD5"));
            return mac;
        }, m -> m.update((byte) 1), m -> m.doFinal());
        shared("digest", "Digest.update at", () -> MessageDigest.getInstance("MD5"),
            d -> d.update((byte) 1), d -> d.digest());
    }

    private static void synchronisation() {
        String value = "State.value";
        add("plain flag", "State.flag", (s, corrected) -> corrected
            ? message(s, () -> s.ready = true, () -> use(s.ready))
            : message(s, () -> s.flag = true, () -> use(s.flag)));
        add("another volatile", value, (s, corrected) -> List.of(
            () -> { s.value = 1; s.ready = true; }, () -> { use(corrected ? s.ready : s.unrelated); s.value++; }));
        add("write after release", value, (s, corrected) -> List.of(
            () -> { s.value = 1; s.ready = true; if (!corrected) s.value = 2; }, () -> use(s.ready ? s.value : 0)));
        add("read before acquire", value, (s, corrected) -> List.of(
            () -> { s.value = 1; s.ready = true; }, () -> { use(corrected && s.ready); use(s.value); use(s.ready); }));
        add("two volatile writes", value, (s, corrected) -> List.of(
            () -> { s.value = 1; s.ready = true; }, () -> { s.ready = !corrected || s.ready; use(s.value); }));
        add("elements of a volatile", "element 0", (s, corrected) -> {
            var holder = new AtomicReference<>(new int[1]);
            return List.of(() -> { holder.get()[0] = 1; if (corrected) holder.set(holder.get()); },
                () -> use(holder.get()[0]));
        });
        add("one side locks", value, (s, corrected) -> List.of(
            () -> s.lockedIncrement(), corrected ? () -> s.lockedIncrement() : () -> use(s.value)));
        add("two monitors", value, (s, corrected) -> List.of(
            under(s, () -> s.value++), under(corrected ? s : new Object(), () -> s.value++)));
        add("class and instance", value, (s, corrected) -> List.of(
            () -> State.incrementUnderClassLock(s), under(corrected ? State.class : s, () -> s.value++)));
        add("a lock's monitor", value, (s, corrected) -> {
            var lock = new ReentrantLock();
            Half half = () -> s.value++;
            return List.of(under(lock, half), corrected ? under(lock, half) : under((Object) lock, half));
        });
        add("write under a read lock", value, (s, corrected) -> {
            var lock = new ReentrantReadWriteLock();
            Lock mine = corrected ? lock.writeLock() : lock.readLock();
            return List.of(under(lock.readLock(), () -> use(s.value)), under(mine, () -> s.value++));
        });
        add("write under a stamped read lock", value, (s, corrected) -> {
            var lock = new StampedLock();
            Lock mine = corrected ? lock.asWriteLock() : lock.asReadLock();
            return List.of(under(lock.asReadLock(), () -> use(s.value)), under(mine, () -> s.value++));
        });
        add("never validated", value, (s, corrected) -> {
            var lock = new StampedLock();
            return List.of(() -> { lock.writeLock(); s.value = 1; },
                () -> { long stamp = lock.tryOptimisticRead(); use(s.value); use(corrected && lock.validate(stamp)); });
        });
        add("write without the stamp", value, (s, corrected) -> {
            var lock = new StampedLock();
            Half write = () -> s.value = 1;
            return List.of(corrected ? under(lock.asWriteLock(), write) : write,
                () -> { long stamp = lock.tryOptimisticRead(); use(s.value); lock.validate(stamp); });
        });
        add("after the block", value, (s, corrected) -> List.of(
            () -> { synchronized (s) { s.value = 1; } if (!corrected) s.value = 2; }, under(s, () -> use(s.value))));
        add("double-checked", "State.next", (s, corrected) -> {
            Half create = under(s, () -> s.next = s.next == null ? new State() : s.next);
            Half get = () -> { if (corrected || s.next == null) create.run(); };
            return List.of(get, get);
        });
        add("sleep", value, (s, corrected) -> List.of(
            () -> { s.value = 1; Thread.yield(); s.ready = corrected; },
            () -> { Thread.sleep(0, 1); use(corrected && s.ready); use(s.value); }));
        add("late count-down", value, (s, corrected) -> {
            var latch = new CountDownLatch(1);
            return List.of(() -> { if (!corrected) latch.countDown(); s.value = 1; latch.countDown(); },
                () -> { latch.await(); use(s.value); });
        });
        add("changed after put", value, (s, corrected) -> {
            var queue = new LinkedBlockingQueue<State>();
            return List.of(() -> { s.value = 1; queue.put(s); if (!corrected) s.value = 2; },
                () -> use(queue.take().value));
        });
        add("value of a concurrent map", value, (s, corrected) -> {
            var map = new ConcurrentHashMap<>(Map.of(1, s));
            Half half = corrected ? () -> map.compute(1, (key, old) -> { old.value++; return old; })
                                  : () -> map.get(1).value++;
            return List.of(half, half);
        });
        add("changed after completion", value, (s, corrected) -> {
            var future = new CompletableFuture<State>();
            return List.of(() -> { s.value = 1; future.complete(s); if (!corrected) s.value++; },
                () -> use(future.join().value));
        });
        add("another element", value, (s, corrected) -> {
            var flags = new AtomicIntegerArray(2);
            return List.of(() -> { s.value = 1; flags.set(0, 1); }, () -> use(flags.get(corrected ? 0 : 1) + s.value));
        });
        add("failed exchange", value, (s, corrected) -> {
            var flag = new AtomicInteger();
            return List.of(() -> { s.value = 1; flag.compareAndSet(corrected ? 0 : 5, 1); },
                () -> use(flag.get() + s.value));
        });
        add("opaque store", value, (s, corrected) -> List.of(
            () -> { s.value = 1; if (corrected) OTHER.setRelease(s, 1); else OTHER.setOpaque(s, 1); },
            () -> use((int) OTHER.getAcquire(s) + s.value)));
        add("opaque load", value, (s, corrected) -> List.of(
            () -> { s.value = 1; OTHER.setRelease(s, 1); },
            () -> use((corrected ? (int) OTHER.getAcquire(s) : (int) OTHER.getOpaque(s)) + s.value)));
        add("opaque reference", value, (s, corrected) -> {
            var box = new AtomicReference<State>();
            return List.of(() -> { s.value = 1; box.set(s); }, () -> use((corrected ? box.get() : box.getOpaque()).value));
        });
        add("one fence", value, (s, corrected) -> List.of(
            () -> { s.value = 1; VarHandle.releaseFence(); OTHER.setOpaque(s, 1); },
            () -> { use((int) OTHER.getOpaque(s)); if (corrected) VarHandle.acquireFence(); use(s.value); }));
        add("unlocked iteration", "iterator at", (s, corrected) -> {
            var list = Collections.synchronizedList(new ArrayList<Integer>());
            Half iterate = () -> { for (var e : list) use(e); };
            return List.of(() -> list.add(1), corrected ? under(list, iterate) : iterate);
        });
        add("write after start", value, (s, corrected) -> List.of(() -> {
            var turns = new RaceLog.Turns();
            var child = Thread.ofVirtual().unstarted(() -> { turns.await(1); use(s.value); });
            s.value = 1;
            child.start();
            if (!corrected) s.value = 2;
            turns.pass();
            child.join();
        }, () -> {}));
        add("no join", value, (s, corrected) -> List.of(() -> {
            var turns = new RaceLog.Turns();
            var child = Thread.ofPlatform().start(() -> { s.value = 1; turns.pass(); });
            turns.await(1);
            if (corrected) child.join();
            use(s.value);
        }, () -> {}));
        add("thread for each task", value, (s, corrected) -> List.of(() -> {
            var turns = new RaceLog.Turns();
            try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
                var first = executor.submit(() -> { s.value++; turns.pass(); });
                turns.await(1);
                if (corrected) first.get();
                executor.execute(() -> s.value--);
            }
        }, () -> {}));
        add("worker that starts late", value, (s, corrected) -> List.of(() -> {
            var turns = new RaceLog.Turns();
            int[] workers = {0};
            try (var pool = Executors.newFixedThreadPool(2, worker -> {
                int turn = workers[0]++;
                return new Thread(() -> { turns.await(turn); worker.run(); turns.pass(); });
            })) {
                Runnable task = corrected ? () -> s.lockedIncrement() : () -> s.value++;
                pool.execute(task);
                pool.execute(task);
            }
        }, () -> {}));
        add("ignored future", value, (s, corrected) -> List.of(() -> {
            var turns = new RaceLog.Turns();
            var future = ForkJoinPool.commonPool().submit(() -> { s.value = 1; turns.pass(); });
            turns.await(1);
            if (corrected) future.get();
            use(s.value);
        }, () -> {}));
    }

    private static void perform(Half half) {
        try {
            half.run();
        } catch (Throwable unexpected) {
            unexpected.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static void runApart(List<Half> halves, Thread.Builder builder, boolean collects) throws Throwable {
        var turns = new RaceLog.Turns();
        var threads = new ArrayList<Thread>();
        for (Half half : halves) {
            threads.add(builder.start(() -> { perform(half); turns.pass(); }));
            turns.await(threads.size());
            if (collects && threads.size() == 1) {
                System.gc();
            }
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** A race is reported once, so the twin goes first. Every `period`-th race spans a full collection. */
    static void run(Thread.Builder builder, int period) throws Throwable {
        fields();
        arrays();
        library();
        synchronisation();
        int number = 0;
        for (Case each : cases) {
            boolean collects = number++ % period == 0;
            for (int round = 0; round < WARM_UPS; round++) {
                each.program.make(new State(), true).forEach(RaceCorpus::perform);
            }
            runApart(each.program.make(new State(), true), builder, false);
            RaceLog.requireNone(each.name);
            runApart(each.program.make(new State(), false), builder, collects);
            List<String> reports = RaceLog.reports();
            RaceLog.require(reports.stream().anyMatch(text -> text.lines().findFirst().get().contains(each.subject)),
                "missed: " + each.name + ", " + each.subject, reports);
        }
        System.out.println(cases.size() + " programs");
        RaceLog.conclude();
    }
}
