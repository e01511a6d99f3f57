import { draftsRemoved, onFirstDraft } from '../jobs/drafts.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Ctrl-C ends the process by that signal, as it does any other, but drafts of files are removed first. There is no
 * handler until there are some, because it would have to wait for whatever the thread is doing, such as loading.
 */
export function withInterrupts<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const listen = (method: 'on' | 'off'): void => {
    for (const name of SIGNALS) process[method](name, interrupt);
  };
  const interrupt = async (name: NodeJS.Signals): Promise<void> => {
    listen('off');
    controller.abort();
    await draftsRemoved();
    process.kill(process.pid, name);
  };
  onFirstDraft(() => listen('on'));
  return work(controller.signal);
}
