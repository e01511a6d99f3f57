/** A job's timeout, joined with its caller's signal. */
import { NinuaError } from '../errors.js';
import { onAbort } from '../runtime/abort.js';
import type { Place } from './turns.js';

export interface Deadline {
  /** Aborted when the time is up, or when the caller's signal is. */
  readonly signal: AbortSignal;
  /** Starts the clock. It stands still while the job waits for others at the place that is returned. */
  start(place: Place): Place;
  /** Stops the clock. After an abort it throws the reason, which the caller gets in place of any other error. */
  end(): void;
}

export function deadlineFor(name: string, seconds: number | undefined, given: AbortSignal | undefined): Deadline {
  const controller = new AbortController();
  const stopListening = onAbort(given, () => controller.abort(given?.reason));
  const expire = (): void =>
    controller.abort(new NinuaError('TIMEOUT', `${name}: the job took longer than its timeout of ${seconds} s`));
  let timer: ReturnType<typeof setTimeout> | undefined;
  let left = (seconds ?? 0) * 1000;
  let since = 0;
  const run = (): void => {
    since = performance.now();
    if (seconds && !controller.signal.aborted) timer = setTimeout(expire, left);
  };
  return {
    signal: controller.signal,
    start(place) {
      run();
      return {
        ...place,
        async reserve(bytes, held) {
          clearTimeout(timer);
          left = Math.max(0, left - (performance.now() - since));
          await place.reserve(bytes, held);
          run();
        },
      };
    },
    end() {
      clearTimeout(timer);
      stopListening();
      controller.signal.throwIfAborted();
    },
  };
}
