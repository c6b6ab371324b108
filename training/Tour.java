import java.io.*;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Visits the parts of the class library that ordinary programs use, the commonest first. Only the names of the
 * classes and methods that it touches reach the start-up image. It runs in a folder of its own.
 */
public class Tour {
    sealed interface Shape permits Circle, Square {}

    record Circle(double radius) implements Shape {}

    record Square(int side, String name) implements Shape, Serializable {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        String value() default "";
    }

    static final List<String> WORDS = List.of("warp", "weft", "shuttle", "loom", "heddle", "reed", "bobbin");

    static void show(Object... values) {
        for (Object value : values) {
            System.out.println(value);
        }
    }

    static void language() {
        for (Shape shape : new Shape[] {new Circle(1.5), new Square(2, "small")}) {
            Function<Shape, String> describe = each -> switch (each) {
                case Circle(double radius) -> "radius " + radius;
                case Square square -> square.name() + ' ' + square.side() + ' ' + System.nanoTime();
            };
            show(describe.apply(shape), shape, shape.hashCode(), shape.equals(describe));
        }
        try {
            show(Integer.parseInt("12"), Long.parseLong("-3"), Double.parseDouble("2.5e3"), Integer.parseInt("x"));
        } catch (NumberFormatException e) {
            new IllegalStateException("wrapped", e).printStackTrace(System.out);
        }
    }

    /** Verifying a program's handlers loads these. */
    static void exceptions() {
        show(new ArithmeticException(), new ArrayIndexOutOfBoundsException(), new AssertionError(), new EOFException(),
                new ClassCastException(), new FileNotFoundException(), new IllegalArgumentException(),
                new IndexOutOfBoundsException(), new InstantiationException(), new NoSuchElementException(),
                new NoSuchFieldError(), new NullPointerException(), new SecurityException(),
                new StringIndexOutOfBoundsException(), new UnsupportedOperationException(), new ExecutionException(null));
    }

    static void text() {
        System.out.printf("%s has %d threads, %5.2f%% of %,d%n", "cloth", 200, 12.5, 1_600L);
        String line = String.join(", ", WORDS);
        show(String.format("%-8s|%08x", "id", 255), line.toUpperCase(Locale.ROOT).toLowerCase(), line.split(", ")[0],
                line.replace("w", "W").substring(2).trim().strip(), line.contains("loom"), line.repeat(2).lines().count(),
                new StringBuilder(line).reverse().insert(0, 1.5f).append('\u00e9').append('\u20ac'),
                new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1),
                line.replaceAll("\\s+|[aeiou]", "_"), Pattern.compile("(?i)^(\\w+?),.*(b{2})\\D*$").matcher(line).find());
    }

    static void threads() throws Exception {
        AtomicInteger count = new AtomicInteger();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            builder.start(() -> show(count.incrementAndGet())).join();
        }
        for (ExecutorService pool : List.of(Executors.newVirtualThreadPerTaskExecutor(), Executors.newFixedThreadPool(2),
                Executors.newCachedThreadPool(), Executors.newScheduledThreadPool(1))) {
            try (pool) {
                CountDownLatch done = new CountDownLatch(1);
                BlockingQueue<String> queue = new ArrayBlockingQueue<>(1);
                Future<String> taken = pool.submit(() -> {
                    Thread.sleep(1);
                    done.countDown();
                    return queue.take();
                });
                done.await();
                queue.put(ThreadLocal.withInitial(() -> "local").get());
                show(taken.get(1, TimeUnit.MINUTES));
            }
        }
        LongAdder sum = new LongAdder();
        IntStream.range(0, 100).parallel().forEach(sum::add);
        var lock = new ReentrantReadWriteLock().readLock();
        lock.lock();
        lock.unlock();
        show(CompletableFuture.supplyAsync(sum::sum).thenApply(String::valueOf).join());
    }

    static void collections() {
        for (Map<String, Integer> map : List.<Map<String, Integer>>of(new HashMap<>(), new LinkedHashMap<>(),
                new TreeMap<>(), new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>())) {
            WORDS.forEach(word -> map.merge(word, word.length(), Integer::sum));
            map.computeIfAbsent("yarn", String::length);
            map.remove("reed");
            show(map, map.keySet(), map.values(), map.getOrDefault("loom", 0));
        }
        for (Collection<String> collection : List.<Collection<String>>of(new ArrayList<>(), new LinkedList<>(),
                new ArrayDeque<>(), new HashSet<>(), new TreeSet<>(), new PriorityQueue<>(), new CopyOnWriteArrayList<>(),
                new Stack<>(), new ConcurrentLinkedQueue<>())) {
            collection.addAll(WORDS);
            collection.removeIf(String::isBlank);
            show(collection, collection.contains("loom"), collection.remove("warp"), Set.copyOf(collection));
        }
        int[] numbers = new Random(1).ints(100, 0, 50).toArray();
        Arrays.sort(numbers);
        show(Arrays.toString(numbers), EnumSet.allOf(TimeUnit.class), BitSet.valueOf(new long[] {5}),
                WORDS.stream().filter(word -> word.length() > 3).map(String::toUpperCase)
                        .sorted(Comparator.comparing(String::length).reversed()).limit(4).toList(),
                WORDS.stream().collect(Collectors.groupingBy(String::length, Collectors.joining("/"))),
                WORDS.stream().flatMap(word -> Stream.of(word, word)).distinct().collect(Collectors.toMap(w -> w, w -> 1)),
                WORDS.stream().mapToInt(String::length).sum(), WORDS.stream().findFirst().map(String::length).orElse(0));
    }

    static void files() throws IOException {
        Path folder = Files.createDirectories(Path.of("tour", "files")), file = folder.resolve("words.txt");
        Files.writeString(file, String.join("\n", WORDS));
        try (Stream<Path> all = Files.walk(folder.toRealPath());
                BufferedReader reader = new BufferedReader(new FileReader(file.toFile()));
                FileChannel channel = FileChannel.open(file);
                Scanner scanner = new Scanner(new ByteArrayInputStream("42 answers".getBytes()))) {
            show(all.filter(Files::isRegularFile).count(), reader.readLine(), channel.read(ByteBuffer.allocate(8)),
                    scanner.nextInt(), Files.readAllLines(file), Files.size(file));
        }
        Properties properties = new Properties();
        properties.load(new StringReader("key = value"));
        try (PrintWriter writer = new PrintWriter(new GZIPOutputStream(Files.newOutputStream(file)))) {
            writer.println(properties);
        }
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            show(in.readAllBytes().length, System.getenv("PATH"), URI.create("file:/a/../b?c").normalize());
        }
        Files.delete(file);
    }

    @Marked
    static void reflection() throws Throwable {
        var method = Tour.class.getDeclaredMethod("reflection");
        method.setAccessible(true);
        Object proxy = Proxy.newProxyInstance(Tour.class.getClassLoader(), new Class<?>[] {Comparable.class},
                (_, called, _) -> called.getName());
        var concat = MethodHandles.lookup().findVirtual(String.class, "concat",
                MethodType.methodType(String.class, String.class));
        show(Marked.class.getAnnotations().length, Tour.class.getPackage(), List.class.getMethod("get", int.class).toGenericString());
        show(method.getAnnotation(Marked.class), proxy, Tour.class.getDeclaredField("WORDS").getGenericType(),
                Tour.class.getDeclaredField("WORDS").get(null), Tour.class.getConstructor().newInstance(),
                String.class.getMethod("length").invoke("weft"), concat.bindTo("a").invokeWithArguments("b"),
                StackWalker.getInstance().walk(Stream::count), ServiceLoader.load(Runnable.class).findFirst());
        URL[] path = {Tour.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null);
                InputStream in = Tour.class.getResourceAsStream("Tour.class")) {
            show(loader.loadClass("Greeting").getSimpleName(), in.read());
        }
    }

    static void values() throws Exception {
        ZonedDateTime now = ZonedDateTime.now();
        show(now.plus(Duration.ofHours(3)).format(DateTimeFormatter.ISO_OFFSET_DATE_TIME), now.toInstant(),
                new SimpleDateFormat("yyyy-MM-dd HH:mm:ss").format(new Date()), MessageFormat.format("{0} of {1}", 1, "b"),
                BigInteger.TEN.pow(30).add(BigInteger.ONE), new BigDecimal("1.10").divide(BigDecimal.TWO, RoundingMode.UP),
                UUID.randomUUID(), Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-256").digest()));
        Logger.getLogger("tour").fine("not shown");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new ArrayList<>(List.of(new Square(1, "unit"))));
        }
        show(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }

    public static void main(String[] args) throws Throwable {
        language();
        exceptions();
        text();
        threads();
        collections();
        files();
        reflection();
        values();
        System.exit(0);
    }
}
