import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Data races, of which several happen only under some schedules. */
class Races extends Corpus {
    private static final Object LOCK = new Object();
    private static boolean ready;
    private static long finishedAt;
    private static String token = "old", settings;
    private static List<String> table;
    private static Integer cached;

    @Fault(RACE)
    static void sharedDateFormat(boolean fixed) throws Exception {
        SimpleDateFormat format = new SimpleDateFormat("yyyy");
        twice(lockedIf(fixed, format, () -> format.format(new Date(0))));
    }

    @Fault(RACE)
    static void weakCache(boolean fixed) throws Exception {
        Map<Object, String> cache = new WeakHashMap<>();
        twice(lockedIf(fixed, cache, () -> cache.computeIfAbsent(LOCK, key -> "value")));
    }

    @Fault(RACE)
    static void requestsShareMap(boolean fixed) throws Exception {
        Map<Long, String> sessions = fixed ? new ConcurrentHashMap<>() : new HashMap<>();
        twice(() -> sessions.put(Thread.currentThread().threadId(), "session"));
    }

    /** There is no race in the schedules where the callback runs on the caller. */
    @Fault(RACE)
    static void callbackTimesCall(boolean fixed) {
        CompletableFuture<Void> call = CompletableFuture.runAsync(() -> { });
        CompletableFuture<Void> timed = call.thenRun(() -> finishedAt = System.nanoTime());
        (fixed ? timed : call).join();
        check(finishedAt >= 0);
        timed.join();
    }

    /** The watcher swaps it only if it finds the request under way. */
    @Fault(RACE)
    static void credentialsSwapped(boolean fixed) throws Exception {
        AtomicBoolean busy = new AtomicBoolean();
        together(() -> {
            busy.set(true);
            lockedIf(fixed, LOCK, () -> token.length()).run();
            busy.set(false);
        }, () -> {
            if (busy.get()) {
                lockedIf(fixed, LOCK, () -> token = "new").run();
            }
        });
    }

    @Fault(RACE)
    static void lazyTableCheckedOutside(boolean fixed) throws Exception {
        twice(lockedIf(fixed, LOCK, () -> {
            if (table == null) {
                synchronized (LOCK) {
                    table = table != null ? table : new ArrayList<>(List.of("row"));
                }
            }
            table.size();
        }));
    }

    private static Integer limit() {
        Integer value = cached;
        if (value == null) {
            cached = value = Integer.valueOf(1000);
        }
        return value;
    }

    /** The twin keeps a lazy cache of an immutable value, which is no fault. */
    @Fault(RACE)
    static void plainReadyFlag(boolean fixed) throws Exception {
        if (fixed) {
            twice(() -> check(limit() == 1000));
            return;
        }
        together(() -> {
            settings = "loaded";
            ready = true;
        }, () -> check(!ready || settings != null));
    }
}
