# The stores and brokers that a plan can name. A client is a package's name in a manifest, or the start of an import path.
- name: PostgreSQL
  kind: database
  clients: [github.com/jackc/pgx, github.com/lib/pq, psycopg, psycopg2, psycopg2-binary, asyncpg, pg, postgres, pg-promise, tokio-postgres, tokio_postgres, org.postgresql]
- name: MySQL
  kind: database
  clients: [github.com/go-sql-driver/mysql, pymysql, mysqlclient, aiomysql, mysql, mysql2, mysql_async, com.mysql, mariadb, org.mariadb]
- name: SQLite
  kind: database
  embedded: true
  clients: [github.com/mattn/go-sqlite3, modernc.org/sqlite, sqlite3, aiosqlite, better-sqlite3, "node:sqlite", rusqlite, org.xerial, org.sqlite]
- name: MongoDB
  kind: database
  clients: [go.mongodb.org/mongo-driver, pymongo, motor, mongodb, mongoose, org.mongodb, com.mongodb]
- name: Cassandra
  kind: database
  clients: [github.com/gocql/gocql, cassandra-driver, cassandra, scylla, com.datastax]
- name: DynamoDB
  kind: database
  clients: [github.com/aws/aws-sdk-go-v2/service/dynamodb, "@aws-sdk/client-dynamodb", aws-sdk-dynamodb, aws_sdk_dynamodb, software.amazon.awssdk.services.dynamodb]
- name: Elasticsearch
  kind: database
  clients: [github.com/elastic/go-elasticsearch, elasticsearch, "@elastic/elasticsearch", co.elastic.clients]
- name: Redis
  kind: key-value store
  clients: [github.com/redis/go-redis, github.com/go-redis/redis, github.com/gomodule/redigo, github.com/redis/rueidis, redis, aioredis, ioredis, "@redis/client",
    redis.clients, io.lettuce, org.redisson]
- name: Valkey
  kind: key-value store
  clients: [github.com/valkey-io/valkey-go, valkey, iovalkey, io.valkey]
- name: Memcached
  kind: key-value store
  clients: [github.com/bradfitz/gomemcache, pymemcache, memcached, memjs, net.spy]
- name: bbolt
  kind: key-value store
  embedded: true
  clients: [go.etcd.io/bbolt, github.com/boltdb/bolt]
- name: Badger
  kind: key-value store
  embedded: true
  clients: [github.com/dgraph-io/badger]
- name: Pebble
  kind: key-value store
  embedded: true
  clients: [github.com/cockroachdb/pebble]
- name: RocksDB
  kind: key-value store
  embedded: true
  clients: [github.com/linxGnu/grocksdb, rocksdb, org.rocksdb]
- name: Kafka
  kind: broker
  clients: [github.com/IBM/sarama, github.com/Shopify/sarama, github.com/segmentio/kafka-go, github.com/twmb/franz-go, github.com/confluentinc/confluent-kafka-go,
    kafka, kafka-python, aiokafka, confluent-kafka, confluent_kafka, kafkajs, rdkafka, org.apache.kafka]
- name: RabbitMQ
  kind: broker
  clients: [github.com/rabbitmq/amqp091-go, github.com/streadway/amqp, pika, aio-pika, aio_pika, amqplib, lapin, com.rabbitmq]
- name: NATS
  kind: broker
  clients: [github.com/nats-io/nats.go, nats, nats-py, async-nats, async_nats, io.nats]
- name: Amazon SQS
  kind: broker
  clients: [github.com/aws/aws-sdk-go-v2/service/sqs, "@aws-sdk/client-sqs", aws-sdk-sqs, aws_sdk_sqs, software.amazon.awssdk.services.sqs]
- name: Google Pub/Sub
  kind: broker
  clients: [cloud.google.com/go/pubsub, google-cloud-pubsub, google.cloud.pubsub_v1, "@google-cloud/pubsub", com.google.cloud.pubsub]
- name: etcd
  kind: coordination service
  clients: [go.etcd.io/etcd/client, etcd, etcd3, python-etcd, etcd-client, etcd_client, io.etcd]
- name: ZooKeeper
  kind: coordination service
  clients: [github.com/go-zookeeper/zk, kazoo, node-zookeeper-client, org.apache.zookeeper]
- name: Consul
  kind: coordination service
  clients: [github.com/hashicorp/consul/api, consul, python-consul, py-consul]
- name: Amazon S3
  kind: object store
  clients: [github.com/aws/aws-sdk-go-v2/service/s3, github.com/minio/minio-go, minio, s3fs, "@aws-sdk/client-s3", aws-sdk-s3, aws_sdk_s3, software.amazon.awssdk.services.s3]
- name: Google Cloud Storage
  kind: object store
  clients: [cloud.google.com/go/storage, google-cloud-storage, google.cloud.storage, "@google-cloud/storage", com.google.cloud.storage]
