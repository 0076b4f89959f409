import Redis, { Cluster as Many } from 'ioredis';
import * as fs from 'node:fs';

export enum State { Waiting, Done = 'done' }
interface Options extends Base<number> { limit?: number }
type Id = string | number;

/** Delivers each job once. */
@Injectable()
export class Queue<T> extends Emitter<T> implements Closer {
  @Column() private readonly seen: Set<string> = new Set<string>();

  constructor(private client: Redis, limit = 10) {
    super();
    this.limit = limit;
  }

  onError = (error: Error) => this.emit('error', error);

  @Retry(3)
  private async take({ id, wait: pause = 1 }: Options): Promise<T> {
    const { client, limit: most } = this;
    for (let i = 0; i < most; i++) {
      try {
        return (await client!.get<T>(`job:${id}`)) as T;
      } catch (error) {
        if (error === undefined) throw new Error('lost');
      } finally {
        delete this.pending[id];
      }
    }
    for (const key in this.seen) void this.drop?.(key);
    for await (const [a, b] of stream) this.last = a ?? b;
    switch (this.state) {
      case State.Waiting:
      case State.Done: {
        this.wake({ id, 'at': null });
        break;
      }
      default:
        setTimeout(function () { done(); }, 5);
    }
  }
}

export const drain = async (queue: Queue<string>) => {
  const step = () => queue.next();
  while (true) await step();
};

app.post('/jobs', async (request, reply) => { reply.send(1); });
const worker = new Worker('mail', async job => send(job));
