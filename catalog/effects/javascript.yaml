# JavaScript and TypeScript. A method with a common name is listed under its type, and only a telling one on any receiver.

# The language and Node.js
- languages: [javascript, typescript]
  effects:
    spawn:
      [setTimeout, setInterval, setImmediate, queueMicrotask, process.nextTick, timers.setTimeout, timers.setInterval, timers.setImmediate]
    sleep: [timers/promises.setTimeout, sleep, delay, "*.sleep"]
    wait: [events.once, Atomics.wait, Promise.all, Promise.allSettled]
    clock: [Date.now, performance.now, perf_hooks.performance.now, "process.hrtime*"]
    timer: [AbortSignal.timeout]
    random: [Math.random, "crypto.random*", uuid.v4]
    write:
      ["fs.writeFile*", "fs.appendFile*", "fs.truncate*", "fs/promises.writeFile*", "fs/promises.appendFile*", "fs/promises.truncate*",
       "fs.promises.writeFile*", "fs.promises.appendFile*", "fs.promises.truncate*", fs.write, fs.writeSync, "fs/promises.open.write*",
       "fs/promises.FileHandle.write*"]
    flush: ["*.flush"]
    sync: ["fs.fsync*", "fs.fdatasync*", fs/promises.open.sync, fs/promises.FileHandle.sync, "*.datasync"]
    rename: ["fs.rename*", "fs/promises.rename*", "fs.promises.rename*"]
    remove: ["fs.unlink*", "fs.rm*", "fs/promises.unlink*", "fs/promises.rm*", "fs.promises.unlink*", "fs.promises.rm*"]
    begin: ["*.beginTransaction", "*.startTransaction"]
    commit: ["*.commit", "*.commitTransaction"]
    rollback: ["*.rollback", "*.rollbackTransaction", "*.abortTransaction"]
    ack: ["*.ack", "*.acknowledge"]
    publish: ["*.publish"]
    request: [fetch, http.request, https.request]
    remote: [http.get, https.get, "dns*.lookup"]
    connect: [net.connect, tls.connect, net.createConnection, "*.connect"]
    acquire: ["fs.open*", "fs/promises.open*", "fs.promises.open*", fs.createReadStream, fs.createWriteStream, "*.acquire"]
    release:
      [clearTimeout, clearInterval, "*.close", "*.release", "*.stop", "*.destroy", "*.disconnect", "*.dispose", "*.shutdown",
       "*.unsubscribe", "*.quit"]
    sort: ["*.sort"]
    mutate: [delete, Object.assign, "*.push", "*.pop", "*.shift", "*.unshift", "*.splice", "*.add", "*.set", "*.delete", "*.clear"]
    encode: [JSON.stringify, v8.serialize]
    decode: [JSON.parse, v8.deserialize]
    log: ["console.*"]
    pure:
      [typeof, String, Number, Boolean, parseInt, parseFloat, Math.min, Math.max, Math.floor, Math.ceil, Math.round, Math.abs, Math.pow,
       Array.isArray, "path.*", Promise.resolve, "*.toString", "*.includes", "*.startsWith", "*.endsWith", "*.indexOf", "*.trim",
       "*.toLowerCase", "*.toUpperCase"]

# Locks and limiters
- languages: [javascript, typescript]
  when: [async-mutex, bottleneck, rate-limiter-flexible]
  effects:
    lock: [async-mutex.Mutex.acquire]
    unlock: [async-mutex.Mutex.release]
    limit: [async-mutex.Semaphore.acquire, bottleneck.schedule, "rate-limiter-flexible.*.consume"]

# SQL drivers and query builders
- languages: [javascript, typescript]
  when: [pg, mysql, better-sqlite3, sqlite3, postgres, knex, kysely, drizzle-orm]
  effects:
    query: ["*.query", "*.execute", "*.executeTakeFirst*", "knex*.raw"]
    begin: ["*.transaction"]
    acquire: [pg.Pool.connect, "mysql*.getConnection"]

# Prisma
- languages: [javascript, typescript]
  when: ["@prisma/client", .prisma/client]
  effects:
    query: ["*.$queryRaw*", "*.$executeRaw*"]
    begin: ["*.$transaction"]
    remote: ["*.findUnique*", "*.findFirst*", "*.findMany", "*.updateMany", "*.deleteMany", "*.upsert"]
    remote-write: ["*.createMany", "*.create"]

# TypeORM, Sequelize and MongoDB
- languages: [javascript, typescript]
  when: [typeorm, "@nestjs/typeorm", sequelize, mongodb, mongoose]
  effects:
    query: ["*.query"]
    begin: ["*.transaction"]
    remote:
      ["*.findOne*", "*.findBy*", "*.findAll", "*.findAndCount*", "*.findOrCreate", "*.save", "*.upsert", "*.updateOne", "*.updateMany",
       "*.deleteOne", "*.deleteMany", "typeorm.*.find", "typeorm.*.update", "typeorm.*.delete"]
    remote-write: ["*.insertOne", "*.insertMany", "*.bulkCreate", "*.increment", "*.decrement", "typeorm.*.insert"]

# Kafka
- languages: [javascript, typescript]
  when: [kafkajs, node-rdkafka, "@confluentinc/kafka-javascript"]
  effects:
    publish: ["*.send", "*.sendBatch", "*.produce"]
    ack: ["*.commitOffsets*", "*.resolveOffset", "*.commitMessage*"]
    renew: ["*.heartbeat"]

# NATS
- languages: [javascript, typescript]
  when: [nats, "@nats-io/"]
  effects:
    publish: ["*.respond"]
    ack: ["*.ackAck"]
    renew: ["*.working"]
    remote: ["nats*.request", "@nats-io/*.request"]
    connect: [nats.connect, "@nats-io/transport-node.connect"]

# RabbitMQ
- languages: [javascript, typescript]
  when: [amqplib, amqp-connection-manager]
  effects:
    publish: ["*.sendToQueue"]
    ack: ["*.ackAll"]
    remote: ["*.assertQueue", "*.assertExchange", "*.bindQueue", "*.waitForConfirms"]
    connect: ["amqplib*.connect"]

# SQS
- languages: [javascript, typescript]
  when: ["@aws-sdk/client-sqs", aws-sdk]
  effects:
    publish: ["*.sendMessage*"]
    ack: ["*.deleteMessage*"]
    renew: ["*.changeMessageVisibility*"]
    remote: ["*.receiveMessage", "@aws-sdk/*Client.send"]

# Redis
- languages: [javascript, typescript]
  when: [ioredis, redis, "@redis/client", iovalkey]
  effects:
    cache-read: ["ioredis*.get", "redis*.get", "*.mget", "*.mGet", "*.hget", "*.hGet", "*.hgetall", "*.hGetAll", "*.hmget"]
    cache-write: ["ioredis*.set", "redis*.set", "*.setex", "*.setEx", "*.mset", "*.mSet", "*.hset", "*.hSet", "*.hmset"]
    invalidate: ["ioredis*.unlink", "redis*.unlink", "*.del", "*.hdel", "*.hDel", "*.flushdb"]
    renew: ["*.expire", "*.pexpire", "*.pExpire", "*.expireat", "*.expireAt"]
    remote:
      ["*.setnx", "*.setNX", "*.sadd", "*.sAdd", "*.srem", "*.sRem", "*.smembers", "*.sMembers", "*.zadd", "*.zAdd", "*.zrem", "*.zRem",
       "*.zrange*", "*.zRange*", "*.xread*", "*.xRead*", "*.evalsha", "*.evalSha"]
    remote-write:
      ["*.incr", "*.incrby", "*.incrBy", "*.decr", "*.hincrby", "*.hIncrBy", "*.lpush", "*.lPush", "*.rpush", "*.rPush", "*.lpop", "*.lPop",
       "*.rpop", "*.rPop", "*.blpop", "*.brpop", "*.bzpopmin"]
    publish: ["*.xadd", "*.xAdd"]
    ack: ["*.xack", "*.xAck"]

# Caches in the process
- languages: [javascript, typescript]
  when: [lru-cache, node-cache]
  effects:
    cache-read: ["lru-cache*.get", "node-cache*.get"]
    cache-write: ["lru-cache*.set", "node-cache*.set"]
    invalidate: ["lru-cache*.delete", "lru-cache*.clear", "node-cache*.del", "node-cache*.flushAll"]

# BullMQ and Bull
- languages: [javascript, typescript]
  when: [bull, "@nestjs/bull"]
  effects:
    publish: ["bull*.add", "*.addBulk"]
    ack: ["*.moveToCompleted"]
    renew: ["*.extendLock*"]
    remote: ["*.getJob", "*.getJobs", "*.getNextJob", "*.moveToFailed", "*.moveToDelayed", "*.updateProgress", "*.updateData"]
    wait: ["*.waitUntilFinished"]
    limit: ["*.rateLimit"]

# etcd
- languages: [javascript, typescript]
  when: [etcd3]
  effects:
    remote: ["etcd3.*.get", "etcd3.*.getAll", "etcd3.*.put", "etcd3.*.delete", "etcd3.*.if"]
    renew: ["*.keepaliveOnce"]

# gRPC. A generated client's type ends in Client.
- languages: [javascript, typescript]
  when: ["@grpc/", grpc, "@connectrpc/"]
  effects:
    remote: ["*ServiceClient.*", "*.makeUnaryRequest"]

# HTTP clients
- languages: [javascript, typescript]
  when: [axios, got, ky, node-fetch, undici, superagent]
  effects:
    remote:
      ["axios*.get", "axios*.head", "axios*.put", "axios*.delete", "got*.get", "got*.head", "got*.put", "got*.delete", "ky*.get",
       "ky*.head", "ky*.put", "ky*.delete", "superagent*.get", "superagent*.head", "superagent*.put", "superagent*.delete"]
    remote-write:
      ["axios*.post", "axios*.patch", "got*.post", "got*.patch", "ky*.post", "ky*.patch", "superagent*.post", "superagent*.patch"]
    request: [axios, got, ky, node-fetch, undici.fetch, undici.request, "axios*.request"]
