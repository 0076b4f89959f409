package example.lock;

import static java.util.Objects.requireNonNull;
import java.util.concurrent.locks.Lock;

/**
 * Elects one leader.
 */
@ThreadSafe
public class Latch<T> extends Base<T> implements Closeable {
    private static final long WAIT = 5_000L;
    private volatile boolean leader;
    private final Lock lock;
    private final Watcher watcher = new Watcher() {
        public void process(Event event) { reset(event); }
    };

    enum State { OPEN(1), CLOSED }
    record Vote(@JsonProperty("t") long term) {}

    Latch(Lock lock) {
        this.lock = requireNonNull(lock);
    }

    @Override
    public synchronized int await(long... waits) throws Exception {
        for (long wait : waits) {
            boolean leader = (boolean) check(wait);
            if (leader) return 1;
        }
        leader = inherited != null;
        try (var in = open(); Lease lease = Lease.take()) {
            executor.submit(() -> reset(in));
        } catch (IOException | TimeoutException e) {
            throw new Lost<>("a" + "b", e);
        } finally {
            lock.unlock();
        }
        switch (state) {
            case OPEN:
            case CLOSED:
                count++;
                break;
            default:
                peers.forEach(this::reset);
        }
        return seen instanceof Vote vote ? vote.term() : WAIT;
    }

    @Test
    static synchronized void reset(Event event) {}
}
