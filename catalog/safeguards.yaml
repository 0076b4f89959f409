# How client libraries spell the safeguards of a store. Letter case and separators do not count.
# SQL text is read by its own words, and needs no entry.

# Redis
- form: only-if-absent
  calls: [setnx, hsetnx, msetnx, zaddnx, setIfAbsent, nx]
  options: [nx]
  values: [NX]
- form: conditional
  calls: [setxx, zaddxx, setIfPresent, xx]
  options: [xx]
  values: [XX]
- form: conditional
  near: &redis [redis, jedis, lettuce, valkey, pipe]
  calls: [watch]
- form: expiry
  near: *redis
  calls: [setex, psetex, expire, pexpire, expireat, pexpireat, ex, px]
  options: [ex, px, exat, pxat, keepttl]
  values: [EX, PX, KEEPTTL]
- form: transaction
  near: *redis
  calls: [multi, TxPipeline, TxPipelined]
- form: transaction
  languages: [python]
  near: *redis
  calls: [pipeline]

# etcd, ZooKeeper and Consul
- form: conditional
  near: [etcd, clientv3, zookeeper, curator, consul]
  calls: [ModRevision, withVersion, cas, DeleteCAS]
  options: [prevIndex, prevValue, cas]
- form: only-if-absent
  near: [etcd, clientv3]
  calls: [CreateRevision]
- form: expiry
  near: [etcd, clientv3]
  calls: [WithLease]
  options: [lease]

# Object stores and DynamoDB
- form: only-if-absent
  calls: [IfNoneMatch]
  options: [IfNoneMatch, IfNotExists, DoesNotExist]
  values: [If-None-Match]
- form: only-if-absent
  near: [object_store]
  values: [Create]
- form: conditional
  calls: [IfMatch, GenerationMatch, ConditionExpression]
  options: [IfMatch, GenerationMatch, IfGenerationMatch, ConditionExpression]
  values: [If-Match]

# Query builders and object-relational mappers
- form: row-lock
  calls: [forUpdate, with_for_update, select_for_update, forNoKeyUpdate]
  options: [with_for_update]
  values: [PESSIMISTIC_WRITE]
- form: skip-locked
  calls: [skipLocked]
  options: [skip_locked]
- form: conflict
  calls: [onConflict, on_conflict_do_nothing, on_conflict_do_update, onDuplicateKeyUpdate, orIgnore]
  options: [ignore_conflicts, skipDuplicates]
- form: unique
  near: [sqlalchemy, django, peewee, typeorm, sequelize, mongoose, persistence]
  calls: [UniqueConstraint]
  options: [unique]
- form: isolation
  values: [Serializable, LevelSerializable, TRANSACTION_SERIALIZABLE, ISOLATION_LEVEL_SERIALIZABLE]
- form: snapshot
  values: [RepeatableRead, LevelRepeatableRead, TRANSACTION_REPEATABLE_READ]
- form: transaction
  near: [transaction, django]
  calls: [Transactional, atomic]

# Brokers and payment services
- form: request-key
  calls: [WithMsgID, SetIdempotencyKey]
  options: [IdempotencyKey, MessageDeduplicationId, ClientRequestToken]
  values: [Idempotency-Key]
