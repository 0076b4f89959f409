# Java. A type's pattern starts with a star where a wildcard import may hide its package.

# The standard library, with java.util.concurrent and JDBC
- languages: [java]
  effects:
    lock: ["*.lock", "*.lockInterruptibly"]
    unlock: ["*.unlock"]
    try-lock: ["*.tryLock"]
    limit: ["*Semaphore.acquire*", "*Semaphore.tryAcquire", "*RateLimiter.acquire", "*RateLimiter.tryAcquire"]
    send: ["*BlockingQueue.put", "*SynchronousQueue.put", "*BlockingDeque.put*"]
    receive: ["*BlockingQueue.take", "*SynchronousQueue.take", "*DelayQueue.take", "*BlockingDeque.take*"]
    wait: ["*.await", "*.awaitTermination", "*.invokeAll", "*Future.get", "*Future.join", Thread.join]
    condition-wait: ["*.wait", "*Condition.await*"]
    signal: ["*.notify", "*.notifyAll", "*.signal", "*.signalAll", "*.countDown", "*.completeExceptionally", "*Future.complete"]
    sleep: ["*.sleep", Thread.sleep, "*LockSupport.park*", "*TimeUnit.*.sleep"]
    spawn:
      ["*Executor.execute", "*ExecutorService.execute", "*CompletableFuture.runAsync", "*CompletableFuture.supplyAsync",
       Thread, Thread.startVirtualThread, "*.submit", "*.schedule", "*.scheduleAtFixedRate", "*.scheduleWithFixedDelay"]
    clock: [System.currentTimeMillis, System.nanoTime, "*Instant.now", "*DateTime.now", "*LocalDate.now", "*Clock.millis", "*Clock.instant"]
    random: [Math.random, "*Random.next*", "*ThreadLocalRandom.current", "*UUID.randomUUID"]
    write:
      ["*Files.write", "*Files.writeString", "*Files.copy", "*FileOutputStream.write*", "*FileChannel.write*", "*RandomAccessFile.write*",
       "*FileWriter.write*"]
    flush: ["*.flush"]
    sync: ["*FileChannel.force", "*FileDescriptor.sync", "*.sync"]
    rename: ["*Files.move", "*.renameTo"]
    remove: ["*Files.delete*", java.io.File.delete]
    begin: ["*.begin", "*.beginTransaction"]
    commit: ["*.commit", "*.commitTransaction"]
    rollback: ["*.rollback", "*.abortTransaction"]
    query: ["*Statement.execute", "*.prepareStatement", "*.executeQuery", "*.executeUpdate", "*.executeBatch"]
    ack: ["*.ack", "*.acknowledge"]
    publish: ["*.publish"]
    remote: ["*HttpClient.send", "*HttpClient.sendAsync", "*InetAddress.getByName", "*URL.openStream", "*URL.openConnection"]
    connect: ["*DriverManager.getConnection", "*Socket.connect"]
    acquire: ["*DataSource.getConnection", "*FileChannel.open", "*Files.new*", "*Executors.new*", "*.acquire"]
    release: ["*.close", "*.release", "*.stop", "*.shutdown", "*.shutdownNow", "*.cancel", "*.unsubscribe"]
    sort: ["*Collections.sort", "*Arrays.sort", "*.sort"]
    mutate:
      ["*.add", "*.addAll", "*.addFirst", "*.addLast", "*.put", "*.putAll", "*.putIfAbsent", "*.remove", "*.removeAll", "*.removeIf",
       "*.retainAll", "*.clear", "*.offer", "*.poll", "*.push", "*.pop", "*.compute", "*.computeIfAbsent", "*.computeIfPresent", "*.merge"]
    atomic-load: ["*Atomic*.get"]
    atomic-store:
      ["*Atomic*.set", "*Atomic*.lazySet", "*.compareAndSet", "*.getAndSet", "*.incrementAndGet", "*.decrementAndGet", "*.getAndIncrement",
       "*.getAndDecrement", "*.addAndGet", "*.getAndAdd", "*.updateAndGet"]
    encode: ["*.writeObject", "*.writeValue*", "*.toJson"]
    decode: ["*.readObject", "*.readValue", "*.fromJson", "*.parseFrom"]
    log: ["System.out.*", "System.err.*", "*.printStackTrace"]
    pure:
      ["String.*", Math.min, Math.max, Math.abs, Math.pow, Math.floor, Math.ceil, Math.round, "*Objects.*", "*Optional.*", "*Duration.*",
       "*.equals", "*.toString", "*.hashCode", "*.size", "*.isEmpty", "*.length", "*.contains", "*.containsKey", "*.startsWith",
       "*.endsWith"]

# JPA, Hibernate, Spring Data and jOOQ
- languages: [java]
  when:
    [javax.persistence, jakarta.persistence, org.hibernate, org.springframework.jdbc, org.springframework.data,
     org.springframework.transaction, org.jooq]
  effects:
    query:
      ["*JdbcTemplate.query*", "*JdbcTemplate.update", "*JdbcTemplate.batchUpdate", "*JdbcTemplate.execute", "*.createQuery",
       "*.createNativeQuery", "*.getResultList", "*.getSingleResult", "org.jooq.DSLContext.select*", org.jooq.DSLContext.update,
       "org.jooq.DSLContext.delete*", "org.jooq.DSLContext.fetch*"]
    remote:
      ["*EntityManager.find", "*EntityManager.merge", "*EntityManager.remove", "*EntityManager.flush", "*Repository.find*",
       "*Repository.save*", "*Repository.delete*", "*Repository.exists*"]
    remote-write: ["*.persist", "*.insertInto"]

# Kafka
- languages: [java]
  when: [org.apache.kafka, org.springframework.kafka]
  effects:
    publish: ["*Producer.send", "*KafkaTemplate.send*"]
    ack: ["*.commitSync", "*.commitAsync"]
    remote: ["*Consumer.poll"]

# NATS
- languages: [java]
  when: [io.nats]
  effects:
    publish: ["*.publishAsync"]
    ack: ["*.ackSync"]
    renew: ["*.inProgress"]
    remote: ["io.nats.*.request", "io.nats.*.fetch", "*.nextMessage"]
    connect: ["io.nats.client.Nats.connect*"]

# RabbitMQ
- languages: [java]
  when: [com.rabbitmq, org.springframework.amqp]
  effects:
    publish: ["*.basicPublish", "*.convertAndSend"]
    ack: ["*.basicAck"]
    remote: ["*.basicGet", "*.queueDeclare", "*.queueBind", "*.exchangeDeclare", "*.waitForConfirms*"]
    connect: ["*.newConnection"]

# SQS
- languages: [java]
  when: [software.amazon.awssdk.services.sqs, com.amazonaws.services.sqs]
  effects:
    publish: ["*.sendMessage*"]
    ack: ["*.deleteMessage*"]
    renew: ["*.changeMessageVisibility*"]
    remote: ["*.receiveMessage"]

# Redis
- languages: [java]
  when: [redis.clients, io.lettuce, org.redisson, org.springframework.data.redis]
  effects:
    cache-read: ["redis.clients.*.get", "io.lettuce.*.get", "*.mget", "*.hget", "*.hgetAll", "*.hgetall"]
    cache-write: ["redis.clients.*.set", "io.lettuce.*.set", "*.setex", "*.mset", "*.hset"]
    invalidate: ["*RedisTemplate.delete", "*.del", "*.hdel"]
    renew: ["*.expire", "*.pexpire", "*.expireAt"]
    remote: ["*.setnx", "*.setIfAbsent", "*.sadd", "*.srem", "*.zadd", "*.zrem", "*.evalsha"]
    remote-write: ["*.incr", "*.incrBy", "*.decr", "*.hincrBy", "*.lpush", "*.rpush", "*.lpop", "*.rpop", "*.blpop", "*.brpop"]
    publish: ["*.xadd"]
    ack: ["*.xack"]

# Caffeine and Guava caches
- languages: [java]
  when: [com.github.benmanes.caffeine, com.google.common.cache]
  effects:
    cache-read: ["*Cache.get", "*.getIfPresent"]
    cache-write: ["*Cache.put"]
    invalidate: ["*.invalidate", "*.invalidateAll"]

# etcd, ZooKeeper and Curator
- languages: [java]
  when: [io.etcd, org.apache.zookeeper, org.apache.curator]
  effects:
    remote:
      ["io.etcd.*.KV.get", "io.etcd.*.KV.put", "io.etcd.*.KV.delete", "io.etcd.*.KV.txn", "io.etcd.*.grant", "io.etcd.*.revoke",
       "*ZooKeeper.create", "*ZooKeeper.delete", "*ZooKeeper.exists", "*ZooKeeper.getData", "*ZooKeeper.setData", "*ZooKeeper.getChildren",
       "*ZooKeeper.multi", "*ZooKeeper.sync", "*.forPath"]
    renew: ["*.keepAlive", "*.keepAliveOnce"]

# gRPC. A generated client's type ends in Stub.
- languages: [java]
  when: [io.grpc]
  effects:
    remote: ["*Stub.*"]

# HTTP clients
- languages: [java]
  when: [okhttp3, org.apache.http, org.apache.hc, org.springframework.web]
  effects:
    remote: ["*HttpClient.execute", "*.newCall", "*.getForObject", "*.getForEntity"]
    remote-write: ["*.postForObject", "*.postForEntity", "*.patchForObject"]
    request: ["*RestTemplate.exchange"]
