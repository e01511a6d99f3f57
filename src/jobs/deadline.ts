/** A job's timeout, joined with its caller's signal. */
import { NinuaError } from '../errors.js';
import { onAbort } from '../runtime/abort.js';

export interface Deadline {
  /** Aborted when the time is up, or when the caller's signal is. */
  readonly signal: AbortSignal;
  /** Starts the clock, unless it is running. */
  start(): void;
  /** Stops the clock. After an abort it throws the reason, which the caller gets in place of any other error. */
  end(): void;
}

export function deadlineFor(name: string, seconds: number | undefined, given: AbortSignal | undefined): Deadline {
  const controller = new AbortController();
  const stopListening = onAbort(given, () => controller.abort(given?.reason));
  const expire = (): void =>
    controller.abort(new NinuaError('TIMEOUT', `${name}: the job took longer than its timeout of ${seconds} s`));
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    signal: controller.signal,
    start() {
      if (seconds) timer ??= setTimeout(expire, seconds * 1000);
    },
    end() {
      clearTimeout(timer);
      stopListening();
      controller.signal.throwIfAborted();
    },
  };
}
