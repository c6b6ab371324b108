import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** More shapes of warmed-up code than Compute has. Argument: CASE. Every round checks its result. */
public final class Kernels {
    private static final byte[] NOISE = new byte[1 << 18];

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(NOISE);
        LongSupplier kernel = switch (args[0]) {
            case "bodies" -> Kernels::bodies;
            case "stencil" -> Kernels::stencil;
            case "fourier" -> Kernels::fourier;
            case "edit-distance" -> Kernels::editDistance;
            case "queens" -> () -> queens(11, 0, 0, 0);
            case "machine" -> Kernels::machine;
            case "patterns" -> Kernels::patterns;
            case "paths" -> Kernels::paths;
            case "compress" -> Kernels::compress;
            case "buffers" -> Kernels::buffers;
            case "segments" -> Kernels::segments;
            case "ledger" -> Kernels::ledger;
            case "codecs" -> Kernels::codecs;
            case "cipher" -> Kernels::cipher;
            default -> throw new IllegalArgumentException(args[0]);
        };
        long first = kernel.getAsLong();
        Bench.perOperation(1, () -> Bench.check(kernel.getAsLong(), first));
    }

    private static final class Body {
        double x, y, z, vx, vy, vz, mass;
    }

    /** Floating point in the fields of objects. */
    private static long bodies() {
        Body[] bodies = new Body[12];
        for (int i = 0; i < bodies.length; i++) {
            Body body = bodies[i] = new Body();
            body.x = NOISE[3 * i];
            body.y = NOISE[3 * i + 1];
            body.z = NOISE[3 * i + 2];
            body.mass = i + 1;
        }
        for (int step = 0; step < 10_000; step++) {
            for (int i = 0; i < bodies.length; i++) {
                for (int j = i + 1; j < bodies.length; j++) {
                    attract(bodies[i], bodies[j]);
                }
            }
            for (Body body : bodies) {
                body.x += body.vx;
                body.y += body.vy;
                body.z += body.vz;
            }
        }
        return (long) bodies[0].x;
    }

    private static void attract(Body a, Body b) {
        double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, square = dx * dx + dy * dy + dz * dz + 1;
        double pull = 0.01 / (square * Math.sqrt(square));
        a.vx -= dx * b.mass * pull;
        a.vy -= dy * b.mass * pull;
        a.vz -= dz * b.mass * pull;
        b.vx += dx * a.mass * pull;
        b.vy += dy * a.mass * pull;
        b.vz += dz * a.mass * pull;
    }

    /** Heat spreading over a plate that is an array of rows. */
    private static long stencil() {
        int size = 200;
        float[][] now = new float[size][size], next = new float[size][size];
        for (int i = 0; i < size * size; i++) {
            now[i / size][i % size] = NOISE[i] + 200;
        }
        for (int step = 0; step < 100; step++) {
            for (int y = 1; y < size - 1; y++) {
                for (int x = 1; x < size - 1; x++) {
                    next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
                }
            }
            float[][] old = now;
            now = next;
            next = old;
        }
        return (long) (now[size / 2][size / 2] * 1000);
    }

    /** Strides that vary, and trigonometry. */
    private static long fourier() {
        int bits = 15, size = 1 << bits;
        double[] re = new double[size], im = new double[size];
        for (int i = 0; i < size; i++) {
            re[Integer.reverse(i) >>> 32 - bits] = NOISE[i];
        }
        for (int half = 1; half < size; half *= 2) {
            for (int k = 0; k < half; k++) {
                double cos = Math.cos(Math.PI * k / half), sin = -Math.sin(Math.PI * k / half);
                for (int i = k; i < size; i += 2 * half) {
                    double r = re[i + half] * cos - im[i + half] * sin, m = re[i + half] * sin + im[i + half] * cos;
                    re[i + half] = re[i] - r;
                    im[i + half] = im[i] - m;
                    re[i] += r;
                    im[i] += m;
                }
            }
        }
        double entropy = 0;
        for (int i = 0; i < size; i++) {
            entropy += Math.log(1 + Math.pow(re[i] * re[i] + im[i] * im[i], 0.3));
        }
        return (long) entropy;
    }

    /** Dynamic programming over the characters of strings. */
    private static long editDistance() {
        String first = letters(0, 1500), second = letters(2000, 1500);
        int[] above = new int[second.length() + 1], row = new int[above.length];
        Arrays.setAll(above, j -> j);
        for (int i = 1; i <= first.length(); i++) {
            row[0] = i;
            for (int j = 1; j <= second.length(); j++) {
                int change = above[j - 1] + (first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(change, Math.min(above[j], row[j - 1]) + 1);
            }
            int[] old = above;
            above = row;
            row = old;
        }
        return above[second.length()];
    }

    private static String letters(int start, int count) {
        char[] letters = new char[count];
        for (int i = 0; i < count; i++) {
            letters[i] = "acgt".charAt(NOISE[start + i] & 3);
        }
        return new String(letters);
    }

    /** Backtracking over sets of bits. */
    private static long queens(int size, int columns, int rising, int falling) {
        int all = (1 << size) - 1;
        long ways = columns == all ? 1 : 0;
        for (int free = all & ~(columns | rising | falling); free != 0; free &= free - 1) {
            int square = Integer.lowestOneBit(free);
            ways += queens(size, columns | square, (rising | square) << 1, (falling | square) >> 1);
        }
        return ways;
    }

    private enum Op { PUSH, LOAD, STORE, ADD, MULTIPLY, XOR, SHIFT, DUPLICATE, JUMP_IF_POSITIVE, HALT }

    private record Instruction(Op op, int operand) {}

    /** An interpreter: one switch in one loop. */
    private static long machine() {
        Instruction[] code = Arrays.stream("""
                LOAD 1, PUSH 31, MULTIPLY 0, LOAD 0, ADD 0, DUPLICATE 0, SHIFT 7, XOR 0, STORE 1, \
                LOAD 0, PUSH -1, ADD 0, DUPLICATE 0, STORE 0, JUMP_IF_POSITIVE 0, HALT 0""".split(", "))
                .map(text -> text.split(" "))
                .map(words -> new Instruction(Op.valueOf(words[0]), Integer.parseInt(words[1])))
                .toArray(Instruction[]::new);
        long[] stack = new long[8], variables = {200_000, 1};
        for (int at = 0, top = -1;;) {
            Instruction instruction = code[at++];
            switch (instruction.op) {
                case PUSH -> stack[++top] = instruction.operand;
                case LOAD -> stack[++top] = variables[instruction.operand];
                case STORE -> variables[instruction.operand] = stack[top--];
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case XOR -> stack[--top] ^= stack[top + 1];
                case SHIFT -> stack[top] >>>= instruction.operand;
                case DUPLICATE -> stack[++top] = stack[top - 1];
                case JUMP_IF_POSITIVE -> at = stack[top--] > 0 ? instruction.operand : at;
                case HALT -> {
                    return variables[1];
                }
            }
        }
    }

    private sealed interface Term {}

    private record Constant(long value) implements Term {}

    private record Variable() implements Term {}

    private record Sum(Term left, Term right) implements Term {}

    private record Product(Term left, Term right) implements Term {}

    /** Rewriting immutable trees with record patterns. */
    private static long patterns() {
        return valueAt(3, derivative(derivative(term(1, 12))));
    }

    private static Term term(int index, int depth) {
        if (depth == 0) {
            return NOISE[index] < 0 ? new Variable() : new Constant(NOISE[index] % 3);
        }
        Term left = term(2 * index, depth - 1), right = term(2 * index + 1, depth - 1);
        return NOISE[index] < 0 ? new Sum(left, right) : new Product(left, right);
    }

    private static Term derivative(Term term) {
        return switch (term) {
            case Constant _ -> new Constant(0);
            case Variable _ -> new Constant(1);
            case Sum(Term left, Term right) -> new Sum(derivative(left), derivative(right));
            case Product(Constant factor, Term right) -> new Product(factor, derivative(right));
            case Product(Term left, Term right) ->
                new Sum(new Product(derivative(left), right), new Product(left, derivative(right)));
        };
    }

    private static long valueAt(long x, Term term) {
        return switch (term) {
            case Constant(long value) -> value;
            case Variable _ -> x;
            case Sum(Term left, Term right) -> valueAt(x, left) + valueAt(x, right);
            case Product(Term left, Term right) -> valueAt(x, left) * valueAt(x, right);
        };
    }

    private record Step(int node, int cost) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return Integer.compare(cost, other.cost);
        }
    }

    /** Shortest paths, with iterators and a priority queue. */
    private static long paths() {
        int size = 20_000;
        Random random = new Random(2);
        List<List<Step>> edges = new ArrayList<>();
        for (int node = 0; node < size; node++) {
            edges.add(new ArrayList<>());
            for (int i = 0; i < 6; i++) {
                edges.get(node).add(new Step(random.nextInt(size), 1 + random.nextInt(100)));
            }
        }
        int[] costs = new int[size];
        Arrays.fill(costs, Integer.MAX_VALUE);
        PriorityQueue<Step> frontier = new PriorityQueue<>(List.of(new Step(0, 0)));
        long total = 0;
        for (Step at; (at = frontier.poll()) != null;) {
            for (Step edge : edges.get(at.node)) {
                if (at.cost + edge.cost < costs[edge.node]) {
                    frontier.add(new Step(edge.node, costs[edge.node] = at.cost + edge.cost));
                }
            }
            total += at.cost;
        }
        return total;
    }

    /** Finding repeats through a hash table, in short loops over bytes that are hard to predict. */
    private static long compress() {
        byte[] input = letters(0, NOISE.length).getBytes(StandardCharsets.ISO_8859_1), output = new byte[3 * input.length];
        int[] lastSeen = new int[1 << 12];
        int size = 0;
        for (int at = 1; at < input.length - 4;) {
            int key = (input[at] | input[at + 1] << 8 | input[at + 2] << 16 | input[at + 3] << 24) * 0x9E3779B1 >>> 20;
            int earlier = lastSeen[key], length = 0;
            lastSeen[key] = at;
            while (at + length < input.length && input[earlier + length] == input[at + length]) {
                length++;
            }
            if (length < 4) {
                output[size++] = input[at++];
            } else {
                output[size++] = (byte) (0x80 | length);
                output[size++] = (byte) (at - earlier);
                output[size++] = (byte) (at - earlier >> 8);
                at += length;
            }
        }
        return size;
    }

    private static final ByteBuffer[] BUFFERS = {ByteBuffer.allocate(1 << 18), ByteBuffer.allocateDirect(1 << 18)};

    /** Writing and reading messages, in buffers of both kinds. */
    private static long buffers() {
        long total = 0;
        for (int round = 0; round < 20; round++) {
            ByteBuffer buffer = BUFFERS[round % 2].clear();
            for (int i = 0; buffer.remaining() >= 32; i++) {
                buffer.put((byte) i).putShort((short) round).putInt(i * 7).putLong(i).putDouble(i / 2.0);
            }
            for (buffer.flip(); buffer.hasRemaining();) {
                total += buffer.get() + buffer.getShort() + buffer.getInt() + buffer.getLong() + (long) buffer.getDouble();
            }
        }
        return total;
    }

    /** Loops with long counters over memory outside the heap. */
    private static long segments() {
        long count = 50_000, total = 0;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(ValueLayout.JAVA_INT, count);
            for (int round = 0; round < 30; round++) {
                for (long i = 0; i < count; i++) {
                    segment.setAtIndex(ValueLayout.JAVA_INT, i, (int) i ^ round);
                }
                for (long i = 0; i < count; i++) {
                    total += segment.getAtIndex(ValueLayout.JAVA_INT, i);
                }
            }
        }
        return total;
    }

    /** Decimals and dates: small immutable objects from the library. */
    private static long ledger() {
        BigDecimal balance = new BigDecimal("1000.00"), rate = new BigDecimal("0.000137");
        LocalDate day = LocalDate.of(2000, 1, 1);
        long length = 0;
        for (int i = 0; i < 30_000; i++, day = day.plusDays(1)) {
            balance = balance.add(balance.multiply(rate).setScale(2, RoundingMode.HALF_EVEN))
                    .add(BigDecimal.valueOf(NOISE[i], 2));
            if (day.getDayOfWeek().getValue() == 5) {
                BigDecimal share = balance.divide(BigDecimal.valueOf(12), RoundingMode.UP);
                length += (day + ": " + share + " " + balance.doubleValue()).length();
            }
        }
        return length + balance.longValue();
    }

    /** Base64, UTF-8 and a checksum, which HotSpot has in hand-written code. */
    private static long codecs() {
        CRC32C checksum = new CRC32C();
        for (int round = 0; round < 10; round++) {
            String text = Base64.getEncoder().encodeToString(NOISE);
            checksum.update(Base64.getDecoder().decode(text));
            checksum.update(new String((text + '\u20ac').getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length());
        }
        return checksum.getValue();
    }

    /** AES-GCM, in records as TLS has them. */
    private static long cipher() {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            SecretKeySpec key = new SecretKeySpec(NOISE, 0, 32, "AES");
            long total = 0;
            for (int at = 0; at < NOISE.length; at += 2048) {
                cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, NOISE, at, 12));
                total += cipher.doFinal(NOISE, at, 2048)[2050];
            }
            return total;
        } catch (GeneralSecurityException failure) {
            throw new AssertionError(failure);
        }
    }
}
