/** What passes between a job's caller and the job thread. Each job has a channel of its own. */
import type { MessagePort } from 'node:worker_threads';
import { type ErrorCode, located, NinuaError } from '../errors.js';
import { nameOf, readSource, type Source } from '../formats/files/source.js';
import type { Progress } from '../formats/load-context.js';
import type { limits } from '../limits.js';
import type { JobSettings } from '../studio/job-settings.js';
import type { memoryUsage } from './memory-usage.js';
import type { JobRequest, JobResult } from './perform-job.js';

export interface NewJob {
  readonly port: MessagePort;
  readonly limits: typeof limits;
  readonly hasProgress: boolean;
  readonly hasResolve: boolean;
}

/** How a call on the other thread ended. Cloning would turn a `NinuaError` into a plain one. */
export type Outcome<T> = { readonly value: T } | { readonly error: Error; readonly code: ErrorCode | undefined };

export type ToCaller =
  | { readonly kind: 'begin'; readonly id: number }
  | { readonly kind: 'resolve'; readonly id: number; readonly name: string }
  | { readonly kind: 'progress'; readonly progress: Progress }
  | { readonly kind: 'end'; readonly outcome: Outcome<JobResult>; readonly usage: ReturnType<typeof memoryUsage> };

export type ToJob = 'abort' | { readonly id: number; readonly outcome: Outcome<unknown> };

export async function outcomeOf<T>(call: () => Promise<T>): Promise<Outcome<T>> {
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
export function trimmed(bytes: Uint8Array): Uint8Array {
  return bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

type PackedSource = string | { href: string } | { bytes: Uint8Array; fileName: string | undefined };

export interface PackedRequest {
  readonly source: PackedSource;
  readonly env: PackedSource | undefined;
  readonly settings: JobSettings;
}

async function packSource(source: Source): Promise<PackedSource> {
  if (typeof source === 'string') return source;
  if (source instanceof URL) return { href: source.href };
  const bytes = await readSource(source, { filesRead: new Set() }).catch((error) => {
    throw located(error, nameOf(source));
  });
  return { bytes: trimmed(bytes), fileName: source instanceof Blob ? ((source as File).name ?? '') : undefined };
}

function unpackSource(source: PackedSource): Source {
  if (typeof source === 'string') return source;
  if ('href' in source) return new URL(source.href);
  return source.fileName === undefined ? source.bytes : new File([source.bytes as BlobPart], source.fileName);
}

export async function packRequest({ source, settings: { env, ...settings } }: JobRequest): Promise<PackedRequest> {
  return { source: await packSource(source), env: env === undefined ? env : await packSource(env), settings };
}

export function unpackRequest({ source, env, settings }: PackedRequest): JobRequest {
  return {
    source: unpackSource(source),
    settings: env === undefined ? settings : { ...settings, env: unpackSource(env) },
  };
}
