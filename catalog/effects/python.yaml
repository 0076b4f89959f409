# Python. A method with a common name is listed under its type, and only a telling one on any receiver.

# The standard library
- languages: [python]
  effects:
    lock:
      [threading.Lock.acquire, threading.RLock.acquire, threading.Condition.acquire, multiprocessing.Lock.acquire,
       multiprocessing.RLock.acquire, multiprocessing.Condition.acquire, asyncio.Lock.acquire, asyncio.Condition.acquire]
    unlock:
      [threading.Lock.release, threading.RLock.release, threading.Condition.release, multiprocessing.Lock.release,
       multiprocessing.RLock.release, multiprocessing.Condition.release, asyncio.Lock.release, asyncio.Condition.release]
    limit: [threading.Semaphore.acquire, threading.BoundedSemaphore.acquire, asyncio.Semaphore.acquire, asyncio.BoundedSemaphore.acquire]
    send: ["queue.*Queue.put", "asyncio.*Queue.put", "multiprocessing.*Queue.put"]
    receive: ["queue.*Queue.get", "asyncio.*Queue.get", "multiprocessing.*Queue.get"]
    wait:
      ["*.wait", threading.Thread.join, multiprocessing.Process.join, queue.Queue.join, asyncio.Queue.join,
       concurrent.futures.Future.result, concurrent.futures.wait, asyncio.gather, asyncio.wait, asyncio.wait_for]
    condition-wait: ["threading.Condition.wait*", "asyncio.Condition.wait*"]
    signal: [threading.Event.set, asyncio.Event.set, "*.notify", "*.notify_all", "*.set_result", "*.set_exception", "*.task_done"]
    sleep: [time.sleep, asyncio.sleep, gevent.sleep, eventlet.sleep, trio.sleep, anyio.sleep]
    spawn:
      [threading.Thread, threading.Timer, multiprocessing.Process, asyncio.ensure_future, asyncio.create_task, asyncio.to_thread,
       asyncio.run_coroutine_threadsafe, "concurrent.futures.*.submit", "*.create_task", "*.run_in_executor", "*.call_soon*",
       "*.call_later", "*.call_at", "*.start_soon"]
    clock:
      [time.time, time.time_ns, "time.monotonic*", "time.perf_counter*", datetime.datetime.now, datetime.datetime.utcnow,
       datetime.datetime.today, datetime.date.today]
    timer: [asyncio.timeout, asyncio.timeout_at]
    random: ["random.*", "secrets.*", os.urandom, uuid.uuid1, uuid.uuid4]
    write:
      [open.write, open.writelines, open.truncate, os.write, os.pwrite, os.truncate, os.ftruncate, "shutil.copy*", "*.write_text",
       "*.write_bytes"]
    flush: ["*.flush"]
    sync: [os.fsync, os.fdatasync, os.sync]
    rename: [os.rename, os.replace, shutil.move, pathlib.Path.rename, pathlib.Path.replace]
    remove: [os.remove, os.unlink, os.rmdir, shutil.rmtree, pathlib.Path.unlink]
    begin: ["*.begin", "*.begin_nested"]
    commit: ["*.commit"]
    rollback: ["*.rollback"]
    query: ["sqlite3.*.execute", "*.executemany", "*.executescript"]
    ack: ["*.ack", "*.acknowledge"]
    publish: ["*.publish"]
    remote: [urllib.request.urlopen, socket.getaddrinfo, socket.socket.send, socket.socket.recv, "*.sendall", "*.getresponse"]
    remote-write: ["smtplib.*.sendmail", "smtplib.*.send_message"]
    request: ["http.client.*.request"]
    connect: [socket.create_connection, socket.socket.connect, asyncio.open_connection]
    acquire: [open, os.open, socket.socket, sqlite3.connect, tempfile.mkstemp, tempfile.NamedTemporaryFile, subprocess.Popen, "*.acquire"]
    release: ["*.close", "*.aclose", "*.release", "*.stop", "*.shutdown", "*.disconnect", "*.unsubscribe", "*.cancel", "*.terminate"]
    sort: ["*.sort"]
    mutate:
      [delete, heapq.heappush, heapq.heappop, heapq.heapify, bisect.insort, "*.append", "*.appendleft", "*.extend", "*.insert", "*.pop",
       "*.popleft", "*.popitem", "*.remove", "*.discard", "*.clear", "*.add", "*.update", "*.setdefault"]
    invalidate: ["*.cache_clear"]
    encode:
      ["json.dump*", "pickle.dump*", "marshal.dump*", "msgpack.dump*", "orjson.dump*", msgpack.packb, struct.pack, "*.SerializeToString",
       "*.model_dump_json"]
    decode:
      ["json.load*", "pickle.load*", "marshal.load*", "msgpack.load*", "orjson.load*", msgpack.unpackb, "struct.unpack*",
       "*.ParseFromString", "*.model_validate_json"]
    log: [print, "logging.*", warnings.warn, "traceback.print*"]
    pure:
      [len, str, repr, int, float, bool, bytes, isinstance, issubclass, hasattr, getattr, min, max, abs, sum, any, all, range, enumerate,
       zip, list, dict, set, tuple, frozenset, type, super, "math.*", os.path.join, datetime.timedelta, "*.format", "*.startswith",
       "*.endswith", "*.strip", "*.split", "*.lower", "*.upper", "*.items", "*.keys", "*.values"]

# SQL drivers
- languages: [python]
  when: [psycopg, asyncpg, pymysql, MySQLdb, mysql.connector, aiomysql, aiosqlite, sqlite3]
  effects:
    query: ["*.execute", "*.fetchrow", "*.fetchval", "asyncpg.*.fetch"]
    begin: ["*.transaction"]
    connect:
      [psycopg.connect, psycopg2.connect, asyncpg.connect, pymysql.connect, MySQLdb.connect, mysql.connector.connect, aiomysql.connect,
       asyncpg.create_pool]

# SQLAlchemy
- languages: [python]
  when: [sqlalchemy, sqlmodel, flask_sqlalchemy]
  effects:
    query: ["*.execute", "*.scalar", "*.scalars", "sqlalchemy.*Session.query", "sqlalchemy.*Session.get"]
    remote: ["sqlalchemy.*Session.merge", "sqlalchemy.*Session.delete", "sqlalchemy.*Session.refresh", "sqlalchemy.*Session.flush"]
    remote-write: ["sqlalchemy.*Session.add", "*.add_all", "*.bulk_save_objects", "*.bulk_insert_mappings"]
    connect: ["sqlalchemy.*Engine.connect"]

# Django
- languages: [python]
  when: [django]
  effects:
    begin: [django.db.transaction.atomic]
    query: ["*.execute"]
    remote:
      ["*objects.get", "*objects.update", "*.save", "*.asave", "*.get_or_create", "*.update_or_create", "*.bulk_update",
       "*.refresh_from_db", "*.select_for_update"]
    remote-write: ["*objects.create", "*.bulk_create", django.core.mail.send_mail]
    cache-read: ["django.core.cache.cache.get*"]
    cache-write: ["django.core.cache.cache.set*", django.core.cache.cache.add]
    invalidate: ["django.core.cache.cache.delete*", django.core.cache.cache.clear]
    renew: [django.core.cache.cache.touch]
    clock: [django.utils.timezone.now]

# MongoDB
- languages: [python]
  when: [pymongo, motor]
  effects:
    remote: ["*.find_one*", "*.update_one", "*.update_many", "*.replace_one", "*.delete_one", "*.delete_many"]
    remote-write: ["*.insert_one", "*.insert_many", "*.bulk_write"]

# Kafka
- languages: [python]
  when: [kafka, aiokafka, confluent_kafka]
  effects:
    publish: ["kafka.*Producer.send", "aiokafka.*Producer.send", "*.send_and_wait", "*.produce"]
    ack: ["kafka.*Consumer.commit", "aiokafka.*Consumer.commit", "confluent_kafka.*Consumer.commit", "*.commit_async", "*.store_offsets"]
    remote: ["kafka.*Consumer.poll", "confluent_kafka.*Consumer.poll", "*.getmany", "*.getone"]
    begin: ["*.begin_transaction"]
    commit: ["*.commit_transaction"]
    rollback: ["*.abort_transaction"]

# NATS
- languages: [python]
  when: [nats]
  effects:
    ack: ["*.ack_sync"]
    renew: ["*.in_progress"]
    remote: ["nats.*.request", "nats.*.fetch", "*.next_msg"]
    connect: [nats.connect]

# RabbitMQ
- languages: [python]
  when: [pika, aio_pika, kombu]
  effects:
    publish: ["*.basic_publish"]
    ack: ["*.basic_ack"]
    remote: ["*.basic_get", "*.queue_declare", "*.queue_bind", "*.exchange_declare", "*.declare_queue"]
    connect: [pika.BlockingConnection, "aio_pika.connect*"]

# SQS, S3 and DynamoDB
- languages: [python]
  when: [boto3, botocore, aioboto3, aiobotocore]
  effects:
    publish: ["*.send_message", "*.send_messages", "*.send_message_batch"]
    ack: ["*.delete_message*"]
    renew: ["*.change_message_visibility*", "*.change_visibility"]
    remote:
      ["*.receive_message*", "*.get_object", "*.put_object", "*.head_object", "*.delete_object", "*.get_item", "*.put_item",
       "*.update_item", "*.delete_item"]

# Redis
- languages: [python]
  when: [redis, aioredis, valkey]
  effects:
    cache-read: ["redis.*.get", "aioredis.*.get", "valkey.*.get", "*.mget", "*.hget", "*.hgetall", "*.hmget"]
    cache-write: ["redis.*.set", "aioredis.*.set", "valkey.*.set", "*.setex", "*.psetex", "*.mset", "*.hset"]
    invalidate:
      ["redis.*.delete", "redis.*.unlink", "aioredis.*.delete", "aioredis.*.unlink", "valkey.*.delete", "valkey.*.unlink", "*.hdel",
       "*.flushdb"]
    renew: ["*.expire", "*.expireat", "*.pexpire"]
    remote:
      ["*.setnx", "*.sadd", "*.srem", "*.smembers", "*.sismember", "*.zadd", "*.zrem", "*.zrange*", "*.xread*", "*.evalsha",
       "*.execute_command"]
    remote-write:
      ["*.incr", "*.incrby", "*.decr", "*.decrby", "*.hincrby", "*.zincrby", "*.lpush", "*.rpush", "*.lpop", "*.rpop", "*.blpop", "*.brpop"]
    publish: ["*.xadd"]
    ack: ["*.xack"]

# etcd and ZooKeeper
- languages: [python]
  when: [etcd, kazoo]
  effects:
    remote:
      ["etcd*.get", "etcd*.put", "etcd*.read", "etcd*.write", "etcd*.delete", "etcd*.transaction", "etcd*.lease", "kazoo.*.get",
       "kazoo.*.set", "kazoo.*.create", "kazoo.*.delete", "kazoo.*.exists", "*.get_prefix", "*.put_if_not_exists", "*.get_children"]
    renew: ["etcd*.refresh", "*.refresh_lease", "*.lease_keepalive"]

# gRPC. A generated client's type ends in Stub.
- languages: [python]
  when: [grpc]
  effects:
    remote: ["*Stub.*"]
    connect: [grpc.insecure_channel, grpc.secure_channel, grpc.aio.insecure_channel, grpc.aio.secure_channel]

# HTTP clients
- languages: [python]
  when: [requests, httpx, aiohttp, urllib3]
  effects:
    remote:
      [requests.get, requests.head, requests.put, requests.delete, httpx.get, httpx.head, httpx.put, httpx.delete, requests.Session.get,
       requests.Session.head, requests.Session.put, requests.Session.delete, requests.Session.send, requests.session.get,
       requests.session.head, requests.session.put, requests.session.delete, requests.session.send, httpx.Client.get, httpx.Client.head,
       httpx.Client.put, httpx.Client.delete, httpx.Client.send, httpx.AsyncClient.get, httpx.AsyncClient.head, httpx.AsyncClient.put,
       httpx.AsyncClient.delete, httpx.AsyncClient.send, aiohttp.ClientSession.get, aiohttp.ClientSession.head, aiohttp.ClientSession.put,
       aiohttp.ClientSession.delete, aiohttp.ClientSession.send]
    remote-write:
      [requests.post, requests.patch, httpx.post, httpx.patch, requests.Session.post, requests.Session.patch, requests.session.post,
       requests.session.patch, httpx.Client.post, httpx.Client.patch, httpx.AsyncClient.post, httpx.AsyncClient.patch,
       aiohttp.ClientSession.post, aiohttp.ClientSession.patch]
    request: ["requests*.request", "httpx*.request", "aiohttp*.request", "urllib3*.request", "*.urlopen"]

# Celery, RQ and Dramatiq. The caller of a task rarely imports its library, so only the telling names count.
- languages: [python]
  effects:
    publish: ["*.delay", "*.apply_async", "*.send_task", "*.enqueue_in", "*.enqueue_at", "*.send_with_options", rq.Queue.enqueue]
