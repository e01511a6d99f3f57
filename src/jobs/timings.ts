import type { Progress } from '../formats/load-context.js';

/** Milliseconds spent in each stage of a job, in the order that they began. */
export type Timings = Partial<Record<Progress['stage'], number>>;

/** Times a job by its progress reports. The time before a stage's first report counts as its preparation. */
export function stopwatch(passOn?: (progress: Progress) => void): {
  timings: Timings;
  onProgress(progress: Progress): void;
} {
  const timings: Timings = {};
  let [since, unfinished]: [number, Progress['stage']?] = [performance.now()];
  return {
    timings,
    onProgress(progress) {
      const { stage, done, total } = progress;
      const [now, owner] = [performance.now(), unfinished ?? stage];
      timings[owner] = (timings[owner] ?? 0) + now - since;
      [since, unfinished] = [now, done < total ? stage : undefined];
      passOn?.(progress);
    },
  };
}
