/** A terminal's line of progress for a batch, with the rate and the time left. */
import { showProgress } from './terminal.js';

const REDRAW_MILLISECONDS = 200;
/** The rate is that of this many latest updates, so that models skipped at the start soon stop counting. */
const SAMPLES = 150;

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86_400).toFixed(1)} days`;
}

export class BatchProgress {
  done = 0;
  failed = 0;
  private readonly samples = [{ time: performance.now(), done: 0 }];

  /** The total may become known later. */
  constructor(public total?: number) {}

  count(hasFailed: boolean): void {
    const [time, done, samples, total] = [performance.now(), ++this.done, this.samples, this.total];
    this.failed += Number(hasFailed);
    if (time - samples[samples.length - 1].time > REDRAW_MILLISECONDS) samples.push({ time, done });
    else if (total === undefined || total > SAMPLES) return;
    if (samples.length > SAMPLES) samples.shift();
    const rate = (1000 * (done - samples[0].done)) / (time - samples[0].time);
    const parts = [
      rate >= 1 ? `${rate.toFixed(1)} a second` : `${(1 / rate).toFixed(1)} s each`,
      total !== undefined && `${duration((total - done) / rate)} left`,
      this.failed > 0 && `${this.failed} failed`,
    ];
    showProgress(done, total, parts.filter(Boolean).join(', '));
  }
}
