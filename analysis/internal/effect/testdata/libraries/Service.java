package example;

import com.github.benmanes.caffeine.cache.Cache;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.*;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.springframework.web.client.RestTemplate;
import redis.clients.jedis.Jedis;

class Service {
  private final ReentrantReadWriteLock guard = new ReentrantReadWriteLock();
  private final Object monitor = new Object();
  private final BlockingQueue<String> jobs = new ArrayBlockingQueue<>(10);
  private final Map<String, Long> seen = new HashMap<>();
  private final AtomicLong count = new AtomicLong();
  private ExecutorService workers;
  private Semaphore slots;
  private Cache<String, Long> cache;
  private Producer<String, String> producer;
  private KafkaConsumer<String, String> consumer;
  private RestTemplate rest;

  void locking(String key) throws Exception {
    synchronized (monitor) { // is lock
      jobs.put(key); // is send is held
      jobs.offer(key); // not send
    }
    seen.put(key, 1L); // is store not held not cache-write
    guard.readLock().lock(); // is read-lock
    try {
      seen.get(key); // is held not cache-read
    } finally {
      guard.readLock().unlock(); // is unlock
    }
    count.incrementAndGet(); // is atomic-store not held
    slots.acquire(); // is limit
  }

  synchronized void whole() {
    seen.clear(); // is store is held
  }

  void waiting(CompletableFuture<String> result) throws Exception {
    workers.execute(() -> whole()); // is spawn
    new Thread(() -> whole()).start(); // is spawn
    result.get(); // is wait
    TimeUnit.SECONDS.sleep(1); // is sleep
    workers.shutdown(); // is release
  }

  void storing(Connection connection, FileChannel file) throws Exception {
    connection.setAutoCommit(false); // is begin
    connection.prepareStatement("UPDATE orders SET paid = ?"); // is query
    connection.commit(); // is commit
    file.write(buffer); // is write
    file.force(true); // is sync
    Files.move(from, to); // is rename
  }

  void messaging(Jedis redis) {
    redis.get("a"); // is cache-read
    redis.del("a"); // is invalidate
    cache.put("a", 1L); // is cache-write
    cache.invalidate("a"); // is invalidate
    producer.send(record); // is publish
    consumer.commitSync(); // is ack
    rest.postForObject("/a", "", String.class); // is remote-write
    LOG.error("failed"); // is log
  }
}
