// weft-only
// weft-flags: -Xrace:exitcode=0,log=races.log
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

/**
 * Runs random programs in a fixed order, and sets the reports against plain vector clocks: each report must be a
 * race, and the first race on each variable must be reported. Each access is a generated method named by its step.
 */
public class Oracle {
    static final int PROGRAMS = 40, STEPS = 60, THREADS = 10, SIGNALS = 2;

    /** The variables are numbered: two fields, then two longs, six bytes and three chars. */
    public static final class Shared {
        public int field0, field1;
        public final long[] longs = new long[2];
        public final byte[] bytes = new byte[6];
        public final char[] chars = new char[3];
        volatile int signal;
        final AtomicIntegerArray atomics = new AtomicIntegerArray(SIGNALS);
        final ReentrantLock lock = new ReentrantLock();
    }

    static final int VARIABLES = 13;

    enum Kind { READ, WRITE, STORE, LOAD, UPDATE, VOLATILE_STORE, VOLATILE_LOAD, MONITOR, LOCK, COLLECT }

    record Step(int thread, Kind kind, int target) {}

    record Pair(int earlier, int later) {}

    static List<Step> generate(Random random) {
        int threads = 2 + random.nextInt(random.nextBoolean() ? 2 : THREADS - 1), syncPercent = random.nextInt(80);
        int writePercent = 5 + random.nextInt(50), thread = 0;
        var steps = new ArrayList<Step>();
        while (steps.size() < STEPS) {
            thread = random.nextInt(3) == 0 ? random.nextInt(threads) : thread;
            Kind sync = Kind.values()[2 + random.nextInt(7)];
            steps.add(random.nextInt(150) == 0 ? new Step(thread, Kind.COLLECT, 0)
                : random.nextInt(100) < syncPercent ? new Step(thread, sync, random.nextInt(SIGNALS))
                : new Step(thread, random.nextInt(100) < writePercent ? Kind.WRITE : Kind.READ, random.nextInt(VARIABLES)));
        }
        return steps;
    }

    static void join(int[] into, int[] from) {
        Arrays.setAll(into, i -> Math.max(into[i], from[i]));
    }

    static List<Pair> races(List<Step> steps) {
        int[][] clocks = new int[THREADS][THREADS];
        var released = new HashMap<String, int[]>();
        var races = new ArrayList<Pair>();
        for (int now = 0; now < steps.size(); now++) {
            Step step = steps.get(now);
            int[] clock = clocks[step.thread];
            clock[step.thread] = now + 1;
            int[] signal = released.computeIfAbsent(switch (step.kind) {
                case STORE, LOAD, UPDATE -> "atomic " + step.target;
                case VOLATILE_STORE, VOLATILE_LOAD -> "volatile";
                default -> step.kind.name();
            }, _ -> new int[THREADS]);
            if (EnumSet.of(Kind.LOAD, Kind.UPDATE, Kind.VOLATILE_LOAD, Kind.MONITOR, Kind.LOCK).contains(step.kind)) {
                join(clock, signal);
            }
            if (EnumSet.of(Kind.STORE, Kind.UPDATE, Kind.VOLATILE_STORE, Kind.MONITOR, Kind.LOCK).contains(step.kind)) {
                join(signal, clock);
            }
            for (int then = 0; then < now && isAccess(step); then++) {
                Step earlier = steps.get(then);
                if (isAccess(earlier) && earlier.target == step.target && clock[earlier.thread] <= then
                    && (earlier.kind == Kind.WRITE || step.kind == Kind.WRITE)) {
                    races.add(new Pair(then, now));
                }
            }
        }
        return races;
    }

    static boolean isAccess(Step step) {
        return step.kind == Kind.READ || step.kind == Kind.WRITE;
    }

    static void emit(CodeBuilder code, Step step) {
        ClassDesc shared = ClassDesc.of(Shared.class.getName());
        int variable = step.target;
        code.aload(0);
        if (variable < 2) {
            if (step.kind == Kind.WRITE) {
                code.iconst_1().putfield(shared, "field" + variable, CD_int);
            } else {
                code.getfield(shared, "field" + variable, CD_int);
            }
        } else {
            TypeKind type = variable < 4 ? TypeKind.LONG : variable < 10 ? TypeKind.BYTE : TypeKind.CHAR;
            code.getfield(shared, type.upperBound().displayName() + "s", type.upperBound().arrayType());
            code.loadConstant(variable - (variable < 4 ? 2 : variable < 10 ? 4 : 10));
            if (step.kind == Kind.WRITE) {
                (type == TypeKind.LONG ? code.lconst_1() : code.iconst_1()).arrayStore(type);
            } else {
                code.arrayLoad(type);
            }
        }
        code.return_();
    }

    static Class<?> compile(int seed, List<Step> steps) throws IllegalAccessException {
        var type = MethodTypeDesc.of(CD_void, ClassDesc.of(Shared.class.getName()));
        return MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Program" + seed), builder -> {
            for (int index = 0; index < steps.size(); index++) {
                Step step = steps.get(index);
                if (isAccess(step)) {
                    builder.withMethodBody("step" + index, type, ClassFile.ACC_STATIC, code -> emit(code, step));
                }
            }
        }));
    }

    static void perform(Class<?> program, int index, Step step, Shared shared) throws ReflectiveOperationException {
        switch (step.kind) {
            case READ, WRITE -> program.getDeclaredMethod("step" + index, Shared.class).invoke(null, shared);
            case STORE -> shared.atomics.setRelease(step.target, 1);
            case LOAD -> shared.atomics.getAcquire(step.target);
            case UPDATE -> shared.atomics.getAndIncrement(step.target);
            case VOLATILE_STORE -> shared.signal = 1;
            case VOLATILE_LOAD -> Objects.hashCode(shared.signal);
            case MONITOR -> { synchronized (shared) { Thread.onSpinWait(); } }
            case LOCK -> { shared.lock.lock(); shared.lock.unlock(); }
            case COLLECT -> System.gc();
        }
    }

    static void run(Class<?> program, List<Step> steps, Random random) throws InterruptedException {
        var shared = new Shared();
        var turns = new RaceLog.Turns();
        var threads = new ArrayList<Thread>();
        for (int own : steps.stream().mapToInt(Step::thread).distinct().toArray()) {
            threads.add((random.nextBoolean() ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                for (int index = 0; index < steps.size(); index++) {
                    if (steps.get(index).thread == own) {
                        turns.await(index);
                        try {
                            perform(program, index, steps.get(index), shared);
                        } catch (ReflectiveOperationException impossible) {
                            throw new AssertionError(impossible);
                        }
                        turns.pass();
                    }
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static Pair reportedPair(String report) {
        int[] steps = Pattern.compile("\tat Program\\d+\\.step(\\d+)").matcher(report).results()
            .mapToInt(match -> Integer.parseInt(match.group(1))).toArray();
        return steps.length == 2 ? new Pair(steps[1], steps[0]) : new Pair(-1, -1);
    }

    /** Accesses by one thread to neighbouring small elements may share a stack. */
    static boolean isRace(Pair pair, List<Pair> races, List<Step> steps) {
        return races.contains(pair) || races.stream().anyMatch(race -> race.later == pair.later
            && steps.get(race.later).target >= 4 && steps.get(race.earlier).thread == steps.get(pair.earlier).thread);
    }

    public static void main(String[] arguments) throws Exception {
        int total = 0;
        for (int seed = 0; seed < Integer.getInteger("programs", PROGRAMS); seed++) {
            var random = new Random(seed * 7919L);
            List<Step> steps = generate(random);
            run(compile(seed, steps), steps, random);
            List<Pair> races = races(steps);
            List<String> reports = RaceLog.reports();
            List<Pair> reported = reports.stream().map(Oracle::reportedPair).toList();
            total += reported.size();
            for (int index = 0; index < reported.size(); index++) {
                RaceLog.require(isRace(reported.get(index), races, steps), "seed " + seed + ": no such race",
                    reports.subList(index, index + 1));
            }
            var raced = new HashSet<Integer>();
            for (Pair race : races) {
                if (raced.add(steps.get(race.later).target)) {
                    RaceLog.require(reported.stream().anyMatch(pair -> pair.later == race.later),
                        "seed " + seed + ": missed " + race + " " + steps.get(race.later), List.of());
                }
            }
        }
        RaceLog.require(total > PROGRAMS, "the programs hardly race", List.of());
        RaceLog.conclude();
    }
}
