package service

import (
	"context"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"gorm.io/gorm"
)

type service struct {
	pool     *pgxpool.Pool
	db       *gorm.DB
	redis    *redis.Client
	etcd     *clientv3.Client
	producer sarama.SyncProducer
	channel  *amqp.Channel
	limiter  *rate.Limiter
}

func (s *service) run(ctx context.Context, session sarama.ConsumerGroupSession, message *nats.Msg) {
	s.pool.Exec(ctx, "DELETE FROM orders") // is query
	s.db.Create(order)                     // is remote-write
	s.redis.Get(ctx, "a")                  // is cache-read
	s.redis.Del(ctx, "a")                  // is invalidate
	s.etcd.Put(ctx, "a", "b")              // is remote
	s.etcd.KeepAliveOnce(ctx, 1)           // is renew
	s.producer.SendMessage(nil)            // is publish
	session.MarkMessage(nil, "")           // is ack
	message.InProgress()                   // is renew
	s.channel.PublishWithContext(ctx)      // is publish
	s.limiter.Wait(ctx)                    // is limit
	var group errgroup.Group
	group.Go(work) // is spawn
}
