import { promises as fs } from 'fs';
import { rename } from 'node:fs/promises';
import axios, { AxiosInstance } from 'axios';
import { Mutex } from 'async-mutex';
import { Queue, Job } from 'bullmq';
import Redis from 'ioredis';
import { Kafka, Producer } from 'kafkajs';
import { Pool } from 'pg';
import { PrismaClient } from '@prisma/client';

export class Service {
  private readonly mutex = new Mutex();
  private seen = new Map<string, number>();
  private redis = new Redis();
  private timer?: NodeJS.Timeout;

  constructor(private pool: Pool, private producer: Producer, private queue: Queue, private prisma: PrismaClient, private http: AxiosInstance) {}

  async locking(key: string) {
    await this.mutex.runExclusive(async () => {
      this.seen.set(key, 1); // is store is held not cache-write
    });
    this.seen.delete(key); // is store not held not invalidate
    const release = await this.mutex.acquire(); // is lock
    try {
      await fetch('/a'); // is remote is held
    } finally {
      release(); // is unlock
    }
    this.seen.clear(); // not held
  }

  async waiting() {
    this.timer = setInterval(() => this.waiting(), 5); // is spawn
    clearInterval(this.timer); // is release
    await new Promise((resolve) => setTimeout(resolve, 5)); // is sleep
    await Promise.all([]); // is wait
    Object.keys(this.seen).sort(); // is sort not store
  }

  async storing() {
    const client = await this.pool.connect(); // is acquire
    await client.query('BEGIN'); // is begin
    await client.query('UPDATE orders SET paid = $1', [true]); // is query
    await client.query('COMMIT'); // is commit
    await client.query('ROLLBACK'); // is rollback
    client.release(); // is release
    await this.prisma.$transaction(async (tx) => {}); // is begin
    await this.prisma.order.create({}); // is remote-write
    await fs.writeFile('state', ''); // is write
    await rename('state', 'kept'); // is rename
  }

  async caching() {
    await this.redis.get('a'); // is cache-read
    await this.redis.set('a', 1); // is cache-write
    await this.redis.del('a'); // is invalidate
    await this.redis.pexpire('a', 5); // is renew
  }

  async messaging(job: Job) {
    await this.producer.send({}); // is publish
    await this.queue.add('mail', {}); // is publish not store
    await job.extendLock('token', 5); // is renew
    await axios.post('/a'); // is remote-write
    await this.http.get('/a'); // is remote
    await fetch('/a', { method: 'POST' }); // is remote-write
    console.error('failed'); // is log
  }
}
