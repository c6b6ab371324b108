/** Which handler runs, what finally overrides, and that monitors and locals survive unwinding. */
public class Finally {
    static final StringBuilder LOG = new StringBuilder();
    static final Object LOCK = new Object();

    record Resource(String name, boolean fails) implements AutoCloseable {
        @Override
        public void close() {
            LOG.append(name);
            if (fails) {
                throw new IllegalStateException(name);
            }
        }
    }

    static void raise(int kind) {
        switch (kind) {
            case 1 -> throw new IllegalArgumentException();
            case 2 -> throw new NumberFormatException();
            case 3 -> throw new UnsupportedOperationException();
            case 4 -> throw new AssertionError();
            case 5 -> throw null;
            default -> LOG.append('.');
        }
    }

    static synchronized void raiseLocked(int kind) {
        synchronized (LOCK) {
            synchronized (LOCK) {
                raise(kind);
            }
        }
    }

    @SuppressWarnings("finally")
    static long nested(int body, int handler, int cleanup) {
        long progress = 1L << 40;
        double fraction = 0.5;
        for (int round = 0; round < 2; round++) {
            try {
                try {
                    progress++;
                    raiseLocked(body);
                    fraction *= 2;
                    if (round == 0) {
                        continue;
                    }
                    return progress;
                } catch (NumberFormatException | NullPointerException e) {
                    progress += 10;
                    raise(handler);
                } catch (IllegalArgumentException e) {
                    break;
                } finally {
                    progress += 100;
                    raise(cleanup);
                }
            } catch (RuntimeException e) {
                LOG.append(e.getClass().getSimpleName().charAt(0));
            } finally {
                if (cleanup == 4 && handler == 1) {
                    return -progress;
                }
            }
        }
        return progress + (long) (fraction * 1000);
    }

    public static void main(String[] args) {
        for (int code = 0; code < 6 * 6 * 6; code++) {
            try {
                LOG.append(nested(code / 36, code / 6 % 6, code % 6));
            } catch (AssertionError e) {
                LOG.append("error");
            }
            System.out.println(LOG.append(Thread.holdsLock(LOCK) || Thread.holdsLock(Finally.class)));
            LOG.setLength(0);
        }
        try (Resource a = new Resource("a", true); Resource b = null; Resource c = new Resource("c", true)) {
            System.out.println(a + " " + b + " " + c);
            raise(1);
        } catch (RuntimeException e) {
            System.out.println(LOG + " " + e + " " + java.util.List.of(e.getSuppressed()));
        }
    }
}
