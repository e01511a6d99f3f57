import type { Hooks } from '../formats/loading.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Ctrl-C ends the process at once, as it does any other, except while files are being written: then the drafts are
 * removed first. A handler that was always there would have to wait for whatever the thread is doing.
 */
export async function withInterrupts<T>(
  onProgress: Hooks['onProgress'],
  work: (hooks: Hooks) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const listen = (method: 'on' | 'off'): void => {
    for (const name of SIGNALS) process[method](name, interrupt);
  };
  const interrupt = (name: NodeJS.Signals): void => {
    received = name;
    listen('off');
    controller.abort();
  };
  try {
    return await work({
      signal: controller.signal,
      onProgress(progress) {
        if (progress.stage === 'write') {
          listen('off');
          if (progress.done < progress.total) listen('on');
        }
        onProgress?.(progress);
      },
    });
  } finally {
    listen('off');
    if (received) process.kill(process.pid, received);
  }
}
