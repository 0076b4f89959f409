# Rust. A method with a common name is listed under its type, and only a telling one on any receiver.

# The standard library, parking_lot, crossbeam and serde
- languages: [rust]
  effects:
    lock: ["*.lock", "*RwLock.write"]
    read-lock: ["*RwLock.read", "*.upgradable_read"]
    try-lock: ["*.try_lock", "*.try_read", "*.try_write"]
    send: [std.sync.mpsc.SyncSender.send, "crossbeam*.Sender.send", "flume*.Sender.send", "async_channel*.Sender.send", "*.send_async"]
    receive: ["*.recv", "*.recv_async"]
    wait: ["*JoinHandle.join", "*.wait", "*.block_on", "futures*.block_on"]
    condition-wait: ["*Condvar.wait*"]
    signal: ["*.notify_one", "*.notify_all", "*.unpark"]
    sleep: [std.thread.sleep, std.thread.park]
    spawn: [std.thread.spawn, rayon.spawn, "*.spawn"]
    clock: ["*Instant.now", "*SystemTime.now", chrono.Utc.now, chrono.Local.now, "*.elapsed"]
    random: ["rand.*", "fastrand.*", uuid.Uuid.new_v4, "*.gen_range", "*.random_range"]
    write: [std.fs.write, std.fs.copy, "std.fs.File*.write", "std.fs.File*.write_all", "std.fs.File*.set_len"]
    flush: ["*.flush"]
    sync: ["*.sync_all", "*.sync_data"]
    rename: [std.fs.rename]
    remove: ["std.fs.remove_*"]
    begin: ["*.begin", "*.transaction"]
    commit: ["*.commit"]
    rollback: ["*.rollback"]
    ack: ["*.ack"]
    publish: ["*.publish"]
    remote: ["std.net.TcpStream.read*", "std.net.TcpStream.write*"]
    connect: ["std.net.TcpStream.connect*"]
    acquire: [std.fs.File.open, std.fs.File.create, std.net.TcpListener.bind]
    release: ["*.close", "*.shutdown", "*.stop", "*.abort"]
    sort: ["*.sort*"]
    mutate:
      [std.mem.take, std.mem.replace, std.mem.swap, "*.push", "*.push_back", "*.push_front", "*.pop", "*.pop_back", "*.pop_front",
       "*.insert", "*.remove", "*.clear", "*.drain", "*.extend", "*.extend_from_slice", "*.append", "*.retain", "*.truncate", "*.split_off"]
    atomic-load: ["*Atomic*.load"]
    atomic-store:
      ["*Atomic*.store", "*Atomic*.swap", "*.fetch_add", "*.fetch_sub", "*.fetch_or", "*.fetch_and", "*.fetch_max", "*.compare_exchange*"]
    encode: ["serde_json.to_*", "bincode.serialize*", "bincode.encode*", "rmp_serde.to_*", "*.encode_to_vec"]
    decode: ["serde_json.from_*", "bincode.deserialize*", "bincode.decode*", "rmp_serde.from_*"]
    log: [print, println, eprint, eprintln, dbg, "log.*", "tracing.*", "slog.*"]
    pure:
      [Ok, Err, Some, format, "std.cmp.*", "std.time.Duration.*", Box.new, Arc.new, Rc.new, Vec.new, "String.*", "*.clone", "*.cloned",
       "*.into", "*.to_string", "*.to_owned", "*.as_ref", "*.as_mut", "*.as_str", "*.len", "*.is_empty", "*.is_some", "*.is_none", "*.iter",
       "*.unwrap", "*.expect"]

# tokio and futures
- languages: [rust]
  when: [tokio, futures]
  effects:
    lock: ["*.lock_owned", "*.blocking_lock", "*.write_owned", "*.blocking_write"]
    read-lock: ["*.read_owned", "*.blocking_read"]
    send: [tokio.sync.mpsc.Sender.send, tokio.sync.mpsc.Sender.reserve, "*.blocking_send"]
    receive: ["*.blocking_recv", "*.recv_many", tokio.sync.watch.Receiver.changed, tokio.sync.watch.Receiver.wait_for]
    signal:
      ["tokio.sync.oneshot.Sender.send*", "tokio.sync.watch.Sender.send*", "tokio.sync.broadcast.Sender.send*",
       tokio.sync.mpsc.UnboundedSender.send, "*.notify_waiters"]
    wait: ["*.notified", "*.join_next", "futures*.join_all", "futures*.try_join_all"]
    limit: ["tokio.sync.Semaphore.acquire*"]

# tokio's functions, which are often called by their full path with no import
- languages: [rust]
  effects:
    sleep: [tokio.time.sleep, tokio.time.sleep_until]
    spawn: [tokio.spawn, "tokio.task.spawn*"]
    wait: [tokio.join, tokio.try_join]
    timer: [tokio.time.timeout, tokio.time.timeout_at, tokio.time.interval]
    write: [tokio.fs.write, "tokio.fs.File*.write_all"]
    rename: [tokio.fs.rename]
    remove: ["tokio.fs.remove_*"]
    connect: [tokio.net.TcpStream.connect]

# SQL: sqlx, Diesel, tokio-postgres, rusqlite and SeaORM
- languages: [rust]
  when: [sqlx, diesel, tokio_postgres, postgres, rusqlite, sea_orm]
  effects:
    query:
      ["sqlx.query*", diesel.sql_query, "*.execute", "*.fetch_one", "*.fetch_all", "*.fetch_optional", "*.query_one", "*.query_opt",
       "*.query_row", "*.batch_execute", "*.get_result", "*.get_results"]
    remote: [diesel.update, diesel.delete]
    remote-write: [diesel.insert_into]
    connect: ["sqlx.*.connect", tokio_postgres.connect]

# Kafka
- languages: [rust]
  when: [rdkafka]
  effects:
    publish: ["rdkafka.*Producer.send", "*.send_result"]
    ack: ["*.commit_message", "*.commit_consumer_state", "*.store_offset*", "rdkafka.*Consumer.commit"]
    remote: ["rdkafka.*Consumer.recv", "rdkafka.*Consumer.poll"]
    begin: ["*.begin_transaction"]
    commit: ["*.commit_transaction"]
    rollback: ["*.abort_transaction"]

# NATS
- languages: [rust]
  when: [async_nats, nats]
  effects:
    publish: ["*.publish_with*", "*.send_publish"]
    ack: ["*.double_ack"]
    remote: ["async_nats.*.request"]
    connect: ["async_nats.connect*"]

# RabbitMQ
- languages: [rust]
  when: [lapin, amqprs]
  effects:
    publish: ["*.basic_publish"]
    ack: ["*.basic_ack"]
    remote: ["*.queue_declare", "*.queue_bind", "*.exchange_declare", "*.basic_get"]
    connect: [lapin.Connection.connect]

# SQS
- languages: [rust]
  when: [aws_sdk_sqs]
  effects:
    publish: ["*.send_message*"]
    ack: ["*.delete_message*"]
    renew: ["*.change_message_visibility*"]
    remote: ["*.receive_message"]

# Redis
- languages: [rust]
  when: [redis, deadpool_redis, fred]
  effects:
    cache-read: ["redis.*.get", "*.mget", "*.hget", "*.hgetall"]
    cache-write: ["redis.*.set", "*.set_ex", "*.mset", "*.hset"]
    invalidate: ["*.del", "*.hdel"]
    renew: ["*.expire", "*.pexpire"]
    remote: ["*.set_nx", "*.sadd", "*.srem", "*.zadd", "*.zrem", "*.query_async", "*.invoke_async"]
    remote-write: ["*.incr", "*.decr", "*.hincr", "*.lpush", "*.rpush", "*.lpop", "*.rpop", "*.blpop", "*.brpop"]
    publish: ["*.xadd"]
    ack: ["*.xack"]

# etcd
- languages: [rust]
  when: [etcd_client]
  effects:
    remote:
      ["etcd_client.*Client.get", "etcd_client.*Client.put", "etcd_client.*Client.delete", "etcd_client.*Client.txn",
       "etcd_client.*Client.lease_grant", "etcd_client.*Client.lease_revoke", "etcd_client.*Client.campaign"]
    renew: ["*.keep_alive", "*.lease_keep_alive"]
    connect: [etcd_client.Client.connect]

# gRPC. A generated client's type ends in Client.
- languages: [rust]
  when: [tonic]
  effects:
    remote: ["*ServiceClient.*", "*_client.*Client.*"]
    connect: ["tonic.*.connect"]

# HTTP clients
- languages: [rust]
  when: [reqwest, hyper, ureq]
  effects:
    remote:
      [reqwest.get, ureq.get, "reqwest.*Client.get", "reqwest.*Client.head", "reqwest.*Client.put", "reqwest.*Client.delete",
       "reqwest.*Client.execute", "hyper*.request"]
    remote-write: ["reqwest.*Client.post", "reqwest.*Client.patch", ureq.post]
