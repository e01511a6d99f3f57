export interface ViewStatistics {
  /** In the scene, counting every instance. */
  readonly triangles: number;
  /** How long the last picture took, and its size. */
  readonly milliseconds: number;
  readonly width: number;
  readonly height: number;
  /** What all scenes hold on the heap, as in `memoryUsage`. */
  readonly bytes: number;
  readonly threads: number;
}

const REFRESH_MILLISECONDS = 250;
/** From the canvas's corner, in CSS pixels. */
const INSET = 8;
const STYLE = `position: absolute; left: 0; top: 0; margin: 0; padding: 6px 9px; border-radius: 6px; pointer-events: none;
  font: 11px/1.5 ui-monospace, monospace; white-space: pre; color: #e8eaee; background: #000a`;

/** @internal A panel over the canvas's top left corner. It is an element of its own, so it stays sharp and out of the picture. */
export class StatisticsOverlay {
  private readonly element = document.createElement('div');
  private shownAt = -Infinity;
  private shown: unknown;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.element.className = 'ninua-statistics';
    this.element.style.cssText = STYLE;
  }

  /** Counting takes time, so `read` is called only a few times a second, and only once for each `picture`. */
  refresh(picture: unknown, read: () => ViewStatistics): void {
    this.follow();
    if (picture === this.shown || performance.now() < this.shownAt + REFRESH_MILLISECONDS) return;
    [this.shown, this.shownAt] = [picture, performance.now()];
    const { triangles, milliseconds, width, height, bytes, threads } = read();
    this.element.textContent = [
      `${triangles.toLocaleString('en')} triangles`,
      `${milliseconds.toFixed(1)} ms at ${width}×${height}`,
      `${(bytes / 1e6).toFixed(1)} MB, ${threads} thread${threads > 1 ? 's' : ''}`,
    ].join('\n');
  }

  /** Moves by the distance on screen, which takes in any scrolling or transform between the two. */
  private follow(): void {
    const { canvas, element } = this;
    if (element.parentNode !== canvas.parentNode) canvas.after(element);
    const { position, zIndex } = getComputedStyle(canvas);
    Object.assign(element.style, { position: position === 'fixed' ? position : 'absolute', zIndex });
    const [wanted, actual] = [canvas.getBoundingClientRect(), element.getBoundingClientRect()];
    const scale = actual.width / element.offsetWidth;
    for (const side of ['left', 'top'] as const) {
      const step = (wanted[side] - actual[side]) / scale + INSET;
      if (Math.abs(step) > 0.5) element.style[side] = `${parseFloat(element.style[side]) + step}px`;
    }
  }

  remove(): void {
    this.element.remove();
  }
}
