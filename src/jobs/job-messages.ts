/** What passes between the calling thread and a job thread. Each order has a channel of its own. */
import type { MessagePort } from 'node:worker_threads';
import { type ErrorCode, located, NinuaError } from '../errors.js';
import { nameOf, readSource, type Source } from '../formats/files/source.js';
import type { Progress } from '../formats/load-context.js';
import type { ModelOptions } from '../formats/model-options.js';
import type { limits } from '../limits.js';
import type { Output } from '../studio/pass-files.js';
import type { MemoryUsage } from './memory-usage.js';
import type { JobRequest } from './perform-job.js';

type PackedSource = string | { href: string } | { bytes: Uint8Array; fileName: string | undefined };

export interface PackedRequest extends Omit<JobRequest, 'source'> {
  readonly source: PackedSource;
  readonly env: PackedSource | undefined;
}

export type Work =
  | {
      readonly kind: 'render';
      readonly request: PackedRequest;
      readonly hasProgress: boolean;
      readonly hasResolve: boolean;
    }
  | { readonly kind: 'inspect'; readonly source: PackedSource; readonly options: ModelOptions }
  | { readonly kind: 'closeSession' };

export interface Order {
  readonly work: Work;
  readonly port: MessagePort;
  readonly limits: typeof limits;
}

/** What a job asks of its caller. */
export interface Calls {
  begin(): void;
  progress(progress: Progress): void;
  resolve(name: string): Promise<Uint8Array | undefined>;
  file(file: Output): Promise<void>;
  reserve(bytes: number, held: number): Promise<void>;
  stall(change: 1 | -1): void;
}

/** How a call on the other thread ended. Cloning would turn a `NinuaError` into a plain one. */
export type Outcome<T> = { readonly value: T } | { readonly error: Error; readonly code: ErrorCode | undefined };

export interface Ending {
  readonly kind: 'end';
  readonly outcome: Outcome<unknown>;
  readonly usage: MemoryUsage;
  /** The bytes that the thread has taken from the system, in use or not. */
  readonly footprint: number;
}

/** A call with an `id` waits for its outcome. */
export type ToCaller = Ending | { readonly kind: keyof Calls; readonly values: unknown[]; readonly id?: number };
export type ToJob = 'abort' | { readonly id: number; readonly outcome: Outcome<unknown> };

export async function outcomeOf<T>(call: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await call() };
  } catch (thrown) {
    const error = thrown instanceof Error ? Object.assign(new Error(thrown.message), { stack: thrown.stack }) : Error();
    return { error, code: thrown instanceof NinuaError ? thrown.code : undefined };
  }
}

export async function settle<T>(outcome: Outcome<T>): Promise<T> {
  if ('value' in outcome) return outcome.value;
  throw outcome.code ? new NinuaError(outcome.code, outcome.error.message) : outcome.error;
}

/** Cloning a view takes all of its buffer along. */
export function trimmed<Buffer extends ArrayBufferLike>(bytes: Uint8Array<Buffer>): Uint8Array<Buffer | ArrayBuffer> {
  return bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

export async function packSource(source: Source): Promise<PackedSource> {
  if (typeof source === 'string') return source;
  if (source instanceof URL) return { href: source.href };
  const bytes = await readSource(source, { filesRead: new Set() }).catch((error) => {
    throw located(error, nameOf(source));
  });
  return { bytes: trimmed(bytes), fileName: source instanceof Blob ? ((source as File).name ?? '') : undefined };
}

export function unpackSource(source: PackedSource): Source {
  if (typeof source === 'string') return source;
  if ('href' in source) return new URL(source.href);
  return source.fileName === undefined ? source.bytes : new File([source.bytes as BlobPart], source.fileName);
}

export async function packRequest({
  source,
  settings: { env, ...settings },
  ...rest
}: JobRequest): Promise<PackedRequest> {
  return { ...rest, source: await packSource(source), env: env === undefined ? env : await packSource(env), settings };
}

export function unpackRequest({ source, env, settings, ...rest }: PackedRequest): JobRequest {
  return {
    ...rest,
    source: unpackSource(source),
    settings: env === undefined ? settings : { ...settings, env: unpackSource(env) },
  };
}
