# Go libraries. A method with a common name is listed under its type, and only a telling one on any receiver.

# golang.org/x and rate limiters
- languages: [go]
  when: [golang.org/x/sync, golang.org/x/time, go.uber.org/ratelimit]
  effects:
    limit:
      ["golang.org/x/time/rate.Limiter.Wait*", "golang.org/x/time/rate.Limiter.Allow*", "golang.org/x/time/rate.Limiter.Reserve*",
       golang.org/x/sync/semaphore.Weighted.Acquire, golang.org/x/sync/semaphore.Weighted.TryAcquire, go.uber.org/ratelimit.Limiter.Take]

# go.uber.org/atomic
- languages: [go]
  when: [go.uber.org/atomic]
  effects:
    atomic-store:
      ["go.uber.org/atomic.*.Add", "go.uber.org/atomic.*.Sub", "go.uber.org/atomic.*.Inc", "go.uber.org/atomic.*.Dec",
       "go.uber.org/atomic.*.Swap", "go.uber.org/atomic.*.CAS", "go.uber.org/atomic.*.Toggle"]

# pgx and sqlx
- languages: [go]
  when: [github.com/jackc/pgx, github.com/jmoiron/sqlx]
  effects:
    query:
      ["github.com/jackc/pgx*.Exec", "github.com/jackc/pgx*.Query", "github.com/jackc/pgx*.SendBatch", "github.com/jackc/pgx*.CopyFrom",
       "github.com/jmoiron/sqlx.*.Get", "github.com/jmoiron/sqlx.*.Select", "github.com/jmoiron/sqlx.*.Exec",
       "github.com/jmoiron/sqlx.*.Query", "*.GetContext", "*.SelectContext", "*.NamedExec*", "*.NamedQuery*", "*.Queryx*", "*.QueryRowx*",
       "*.MustExec*"]
    begin: ["*.Beginx", "*.BeginTxx", "*.MustBegin*"]
    connect: ["github.com/jackc/pgx*.Connect", "github.com/jackc/pgx*.ConnectConfig", "github.com/jmoiron/sqlx.Connect*"]

# GORM and Bun
- languages: [go]
  when: [gorm.io/, github.com/jinzhu/gorm, github.com/uptrace/bun]
  effects:
    query: [gorm.io/gorm.DB.Exec, gorm.io/gorm.DB.Raw]
    remote:
      [gorm.io/gorm.DB.First, gorm.io/gorm.DB.Find, gorm.io/gorm.DB.Take, gorm.io/gorm.DB.Last, gorm.io/gorm.DB.Count, gorm.io/gorm.DB.Save,
       "gorm.io/gorm.DB.Update*", gorm.io/gorm.DB.Delete, "*.FirstOrCreate", "*.Updates", "*.UpdateColumn*", "*.FindInBatches", "*.Pluck",
       "*.NewSelect", "*.NewUpdate", "*.NewDelete"]
    remote-write: ["gorm.io/gorm.DB.Create*", "*.CreateInBatches", "*.NewInsert"]

# MongoDB
- languages: [go]
  when: [go.mongodb.org/mongo-driver]
  effects:
    remote: ["*.FindOne*", "*.UpdateOne", "*.UpdateMany", "*.ReplaceOne", "*.DeleteOne", "*.DeleteMany", "*.CountDocuments"]
    remote-write: ["*.InsertOne", "*.InsertMany", "*.BulkWrite"]
    begin: ["*.StartTransaction"]
    commit: ["*.CommitTransaction"]
    rollback: ["*.AbortTransaction"]

# Kafka: sarama, franz-go, kafka-go and Confluent's client
- languages: [go]
  when:
    [github.com/IBM/sarama, github.com/Shopify/sarama, github.com/twmb/franz-go, github.com/segmentio/kafka-go,
     github.com/confluentinc/confluent-kafka-go]
  effects:
    publish: ["*.SendMessage", "*.SendMessages", "*.Produce", "*.ProduceSync", "*.TryProduce", "*.WriteMessages"]
    ack:
      ["*.MarkMessage", "*.MarkOffset", "*.CommitRecords", "*.CommitUncommittedOffsets", "*.CommitMarkedOffsets", "*.MarkCommitRecords",
       "*.CommitMessage", "*.CommitMessages", "*.CommitOffsets*", "*.StoreOffsets", "*.StoreMessage",
       github.com/IBM/sarama.ConsumerGroupSession.Commit, github.com/Shopify/sarama.ConsumerGroupSession.Commit,
       "github.com/confluentinc/confluent-kafka-go*.Consumer.Commit"]
    remote: ["*.PollFetches", "*.PollRecords", "*.FetchMessage", "*.ReadMessage", "*.RefreshMetadata"]
    begin: ["*.BeginTxn", "*.BeginTransaction"]
    commit: ["*.CommitTxn", "*.CommitTransaction", "*.EndTransaction"]
    rollback: ["*.AbortTxn", "*.AbortTransaction"]
    connect:
      [github.com/IBM/sarama.NewClient, github.com/IBM/sarama.NewSyncProducer, github.com/IBM/sarama.NewAsyncProducer,
       github.com/IBM/sarama.NewConsumer, github.com/IBM/sarama.NewConsumerGroup, github.com/Shopify/sarama.NewClient,
       github.com/Shopify/sarama.NewSyncProducer, github.com/Shopify/sarama.NewAsyncProducer, github.com/Shopify/sarama.NewConsumer,
       github.com/Shopify/sarama.NewConsumerGroup, "github.com/segmentio/kafka-go.Dial*"]

# NATS
- languages: [go]
  when: [github.com/nats-io/nats.go]
  effects:
    publish: ["*.PublishMsg*", "*.PublishAsync", "*.PublishRequest", "github.com/nats-io/nats.go*.Respond"]
    ack: ["*.DoubleAck"]
    renew: ["*.InProgress"]
    remote:
      ["github.com/nats-io/nats.go*.Request", "github.com/nats-io/nats.go*.RequestMsg", "github.com/nats-io/nats.go*.RequestWithContext",
       "github.com/nats-io/nats.go*.Fetch", "github.com/nats-io/nats.go*.NextMsg", "github.com/nats-io/nats.go*.KeyValue.Get",
       "github.com/nats-io/nats.go*.KeyValue.Put", "github.com/nats-io/nats.go*.KeyValue.Update",
       "github.com/nats-io/nats.go*.KeyValue.Delete"]
    acquire:
      ["github.com/nats-io/nats.go*.Subscribe", "github.com/nats-io/nats.go*.SubscribeSync", "github.com/nats-io/nats.go*.QueueSubscribe",
       "github.com/nats-io/nats.go*.PullSubscribe"]
    connect: [github.com/nats-io/nats.go.Connect]

# RabbitMQ
- languages: [go]
  when: [github.com/rabbitmq/amqp091-go, github.com/streadway/amqp]
  effects:
    publish: ["*.PublishWith*"]
    remote: ["*.QueueDeclare", "*.QueueBind", "*.ExchangeDeclare"]
    connect: ["github.com/rabbitmq/amqp091-go.Dial*", "github.com/streadway/amqp.Dial*"]

# SQS and SNS
- languages: [go]
  when:
    [github.com/aws/aws-sdk-go/service/sqs, github.com/aws/aws-sdk-go/service/sns, github.com/aws/aws-sdk-go-v2/service/sqs,
     github.com/aws/aws-sdk-go-v2/service/sns]
  effects:
    publish: ["*.SendMessage*", "*.PublishBatch*", "*.PublishWithContext"]
    ack: ["*.DeleteMessage*"]
    renew: ["*.ChangeMessageVisibility*"]
    remote: ["*.ReceiveMessage*"]

# S3 and DynamoDB
- languages: [go]
  when:
    [github.com/aws/aws-sdk-go/service/s3, github.com/aws/aws-sdk-go/service/dynamodb, github.com/aws/aws-sdk-go-v2/service/s3,
     github.com/aws/aws-sdk-go-v2/service/dynamodb]
  effects:
    remote:
      ["*.GetObject", "*.PutObject", "*.HeadObject", "*.DeleteObject", "*.ListObjects*", "*.GetItem", "*.PutItem", "*.UpdateItem",
       "*.DeleteItem", "*.BatchWriteItem", "*.TransactWriteItems"]

# Redis
- languages: [go]
  when: [github.com/redis/go-redis, github.com/go-redis/redis, github.com/gomodule/redigo]
  effects:
    cache-read: ["github.com/redis/go-redis*.Get", "github.com/go-redis/redis*.Get", "*.MGet", "*.HGet", "*.HGetAll", "*.HMGet"]
    cache-write: ["github.com/redis/go-redis*.Set", "github.com/go-redis/redis*.Set", "*.SetEx", "*.SetEX", "*.MSet", "*.HSet", "*.HMSet"]
    invalidate:
      ["github.com/redis/go-redis*.Del", "github.com/redis/go-redis*.Unlink", "github.com/go-redis/redis*.Del",
       "github.com/go-redis/redis*.Unlink", "*.HDel", "*.FlushDB"]
    renew: ["*.Expire", "*.ExpireAt", "*.PExpire", "*.PExpireAt"]
    remote:
      ["github.com/gomodule/redigo*.Conn.Do", "*.SetNX", "*.SAdd", "*.SRem", "*.SMembers", "*.SIsMember", "*.ZAdd", "*.ZRem", "*.ZRange*",
       "*.XRead*", "*.XAutoClaim", "*.EvalSha", "*.TxPipelined", "*.Pipelined"]
    remote-write:
      ["github.com/redis/go-redis*.Incr", "github.com/redis/go-redis*.Decr", "github.com/go-redis/redis*.Incr",
       "github.com/go-redis/redis*.Decr", "*.IncrBy", "*.DecrBy", "*.HIncrBy", "*.ZIncrBy", "*.LPush", "*.RPush", "*.LPop", "*.RPop",
       "*.BLPop", "*.BRPop"]
    publish: ["*.XAdd"]
    ack: ["*.XAck"]

# Caches in the process, and memcached
- languages: [go]
  when: [github.com/hashicorp/golang-lru, github.com/patrickmn/go-cache, github.com/dgraph-io/ristretto, github.com/bradfitz/gomemcache]
  effects:
    cache-read:
      ["github.com/hashicorp/golang-lru*.Get", "github.com/patrickmn/go-cache*.Get", "github.com/dgraph-io/ristretto*.Get",
       "github.com/bradfitz/gomemcache*.Get"]
    cache-write:
      ["github.com/hashicorp/golang-lru*.Add", "github.com/patrickmn/go-cache*.Set", "github.com/dgraph-io/ristretto*.Set",
       "github.com/bradfitz/gomemcache*.Set", "*.SetWithTTL", "*.SetDefault"]
    invalidate:
      ["github.com/hashicorp/golang-lru*.Remove", "github.com/hashicorp/golang-lru*.Purge", "github.com/patrickmn/go-cache*.Delete",
       "github.com/bradfitz/gomemcache*.Delete", "github.com/dgraph-io/ristretto*.Del", "github.com/dgraph-io/ristretto*.Clear"]

# etcd
- languages: [go]
  when: [go.etcd.io/etcd/client, go.etcd.io/etcd/clientv3]
  effects:
    remote:
      ["go.etcd.io/etcd/client*.Client.Get", "go.etcd.io/etcd/client*.Client.Put", "go.etcd.io/etcd/client*.Client.Delete",
       "go.etcd.io/etcd/client*.Client.Txn", "go.etcd.io/etcd/client*.KV.Get", "go.etcd.io/etcd/client*.KV.Put",
       "go.etcd.io/etcd/client*.KV.Delete", "go.etcd.io/etcd/client*.KV.Txn", "go.etcd.io/etcd/client*.Grant",
       "go.etcd.io/etcd/client*.Revoke", "go.etcd.io/etcd/client*.MemberList", "go.etcd.io/etcd/client*.Campaign",
       "go.etcd.io/etcd/client*.Resign"]
    renew: ["*.KeepAlive", "*.KeepAliveOnce"]
    connect: [go.etcd.io/etcd/client/v3.New, go.etcd.io/etcd/clientv3.New]

# gRPC. A generated client's type ends in Client.
- languages: [go]
  when: [google.golang.org/grpc, connectrpc.com/connect]
  effects:
    remote:
      ["*ServiceClient.*", "*pb.*Client.*", google.golang.org/grpc.ClientConn.Invoke, google.golang.org/grpc.ClientConn.NewStream, "*.Recv",
       "*.RecvMsg", "*.SendMsg", "*.CloseAndRecv"]
    connect: ["google.golang.org/grpc.Dial*", google.golang.org/grpc.NewClient]

# HTTP clients
- languages: [go]
  when: [github.com/go-resty/resty, resty.dev, github.com/hashicorp/go-retryablehttp]
  effects:
    remote:
      [github.com/hashicorp/go-retryablehttp.Client.Do, github.com/hashicorp/go-retryablehttp.Client.Get,
       github.com/hashicorp/go-retryablehttp.Client.Head, "github.com/go-resty/resty*.Request.Get",
       "github.com/go-resty/resty*.Request.Put", "github.com/go-resty/resty*.Request.Delete"]
    remote-write: ["github.com/hashicorp/go-retryablehttp.Client.Post*", "*.Post", "*.Patch"]
    request: ["github.com/hashicorp/go-retryablehttp.NewRequest*"]

# Protocol buffers
- languages: [go]
  when: [google.golang.org/protobuf, github.com/golang/protobuf, github.com/gogo/protobuf]
  effects:
    encode: [google.golang.org/protobuf/proto.Marshal, github.com/golang/protobuf/proto.Marshal, github.com/gogo/protobuf/proto.Marshal]
    decode:
      [google.golang.org/protobuf/proto.Unmarshal, github.com/golang/protobuf/proto.Unmarshal, github.com/gogo/protobuf/proto.Unmarshal]
