/** Connects to Redis. No error from here holds the address's password. */
import type * as BullMq from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf, NinuaError } from '../../errors.js';

export interface QueueAddress {
  /** A `redis://` or `rediss://` address. Its password may be in the variable `NINUA_REDIS_PASSWORD` instead. */
  redis: string;
  /** Workers that share a Redis but not their folders need different names. The default is `ninua`. */
  queue?: string | undefined;
  /** Told when Redis is lost or found again, and of anything else that holds the work up. */
  onNotice?: ((message: string) => void) | undefined;
}

/** @internal */
export interface Connection {
  readonly bullMq: typeof BullMq;
  readonly redis: Redis;
  readonly queue: string;
  /** Passes on an error of BullMQ's, unless it only repeats that Redis is away. */
  onError(error: unknown): void;
}

const RECONNECT_MILLISECONDS = 500;

async function importPeers(): Promise<[typeof BullMq, { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (cause) {
    throw new NinuaError('UNSUPPORTED', 'a queue needs two more packages: npm install bullmq ioredis', { cause });
  }
}

/** @internal Fails if Redis cannot be reached now. Once connected, commands wait for as long as it is away. */
export async function connect({ redis: address, queue = 'ninua', onNotice }: QueueAddress): Promise<Connection> {
  const url = typeof address === 'string' && URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
  if (!url?.host || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname) || url.hash)
    throw new NinuaError(
      'INVALID_ARGUMENT',
      'redis must be an address like redis://HOST:6379, with any password in it percent-encoded',
    );
  if (!/^[\w.-]+$/.test(queue))
    throw new NinuaError('INVALID_ARGUMENT', "a queue's name takes letters, digits, ., _ and -");
  const [bullMq, { Redis }] = await importPeers();
  url.password ||= encodeURIComponent(process.env.NINUA_REDIS_PASSWORD ?? '');

  let [state, reason]: ['starting' | 'up' | 'away', string] = ['starting', ''];
  const redis = new Redis(url.href, {
    lazyConnect: true,
    // Closing a connection that has failed would otherwise keep the process alive for two seconds.
    disconnectTimeout: 50,
    maxRetriesPerRequest: null,
    retryStrategy: () => (state === 'starting' ? null : RECONNECT_MILLISECONDS),
  });
  redis.on('error', (error: NodeJS.ErrnoException) => {
    reason ||= error.message || String(error.code);
  });
  redis.on('reconnecting', () => {
    if (state === 'up') onNotice?.(`lost Redis at ${url.host}; waiting for it`);
    state = 'away';
  });
  redis.on('ready', () => {
    if (state === 'away') onNotice?.(`Redis at ${url.host} is back`);
    state = 'up';
  });
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    redis.disconnect();
    // The error itself is left behind, because it holds the command that failed, which may be the one that logs in.
    throw new NinuaError('QUEUE_FAILED', `cannot use Redis at ${url.host}: ${reason || messageOf(error)}`);
  }
  const onError = (error: unknown): void => {
    if (redis.status === 'ready' && bullMq.isNotConnectionError(error as Error)) onNotice?.(messageOf(error));
  };
  return { bullMq, redis, queue, onError };
}
