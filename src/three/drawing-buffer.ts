/**
 * The picture that a renderer draws into. Calls return at once, as WebGL's do, and their work is done in order.
 * Rectangles count device pixels from the bottom left.
 */
import { Vector4 } from 'three';
import { Framebuffer, type Rgba } from '../index.js';

/** Starts a frame at once, so that it takes the scene as it is, but lets it draw only when `after` has resolved. */
export type Draw = (frame: Framebuffer, after: Promise<unknown>, signal: AbortSignal) => Promise<unknown>;

export function intersection(a: Vector4, b: Vector4): Vector4 {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, top] = [Math.min(a.x + a.z, b.x + b.z), Math.min(a.y + a.w, b.y + b.w)];
  return new Vector4(x, y, Math.max(0, right - x), Math.max(0, top - y));
}

export const isEmpty = ({ z, w }: Vector4): boolean => z <= 0 || w <= 0;

/** The rows of `area` in a frame that lies at `place`. */
function rowsOf({ pixels, width, height }: Framebuffer, place: Vector4, area: Vector4): Uint32Array[] {
  const words = new Uint32Array(pixels.buffer, pixels.byteOffset, width * height);
  return Array.from({ length: area.w }, (_, row) => {
    const start = (height - 1 - (area.y - place.y + row)) * width + area.x - place.x;
    return words.subarray(start, start + area.z);
  });
}

function copyRows(from: readonly Uint32Array[], to: readonly Uint32Array[]): void {
  for (const [index, row] of from.entries()) to[index].set(row);
}

export class DrawingBuffer {
  private frame: Framebuffer;
  private queue: Promise<unknown> = Promise.resolve();
  /** Frames that have not begun, and that nothing is waiting to read. */
  private readonly waiting = new Set<AbortController>();
  /** What the picture is made of since it was last cleared, as far as that may yet fail or has failed. */
  private readonly unconfirmed = new Set<Promise<void>>();

  /** `onChange` gets the picture whenever it has changed. */
  constructor(
    width: number,
    height: number,
    private readonly onChange: (frame: Framebuffer) => void,
  ) {
    this.frame = new Framebuffer(width, height).reset([0, 0, 0, 0]);
  }

  get bounds(): Vector4 {
    return new Vector4(0, 0, this.frame.width, this.frame.height);
  }

  /** Resolves when all that was asked for so far has ended, well or not. */
  get idle(): Promise<unknown> {
    return this.queue;
  }

  resize(width: number, height: number): void {
    this.discard();
    this.frame = new Framebuffer(width, height).reset([0, 0, 0, 0]);
  }

  /** Frames that would be drawn over before anyone saw them are not drawn. */
  discard(): void {
    for (const controller of this.waiting) controller.abort();
    this.waiting.clear();
    this.unconfirmed.clear();
  }

  /** The promise that it returns is the program's alone, so a failure that nothing handles is reported. */
  private enqueue(work: Promise<unknown>): Promise<void> {
    this.queue = Promise.allSettled([this.queue, work]).then(() => undefined);
    const result: Promise<void> = work.then(() => void this.unconfirmed.delete(result));
    this.unconfirmed.add(result);
    return result;
  }

  fill(area: Vector4, color: Rgba): void {
    const { frame, bounds } = this;
    if (area.equals(bounds)) this.discard();
    const [word] = new Uint32Array(Uint8Array.from(color).buffer);
    this.queue = this.queue.then(() => {
      for (const row of rowsOf(frame, bounds, area)) row.fill(word);
    });
  }

  /** Draws a picture the size of `viewport`, and keeps its part within `area`. `replaces` says that it needs nothing under it. */
  draw(viewport: Vector4, area: Vector4, replaces: boolean, draw: Draw): Promise<void> {
    const { frame, bounds } = this;
    const whole = viewport.equals(bounds) && area.equals(bounds);
    if (whole && replaces) this.discard();
    const target = whole ? frame : new Framebuffer(viewport.z, viewport.w);
    const controller = new AbortController();
    const { signal } = controller;
    this.waiting.add(controller);
    const turn = this.queue.then(() => {
      this.waiting.delete(controller);
      if (!whole && !replaces) copyRows(rowsOf(frame, bounds, area), rowsOf(target, viewport, area));
    });
    const drawn = draw(target, turn, signal).then(
      () => {
        if (!whole) copyRows(rowsOf(target, viewport, area), rowsOf(frame, bounds, area));
        if (frame === this.frame && this.waiting.size === 0) this.onChange(frame);
      },
      (error) => {
        if (!signal.aborted) throw error;
      },
    );
    return this.enqueue(drawn);
  }

  /** Hands the picture, as all calls so far leave it, to `reader`, which must take what it needs before it returns. */
  read<T>(reader: (frame: Framebuffer) => T | Promise<T>): Promise<T> {
    const { frame } = this;
    this.waiting.clear();
    const drawn = Promise.all([this.queue, ...this.unconfirmed]);
    const result = drawn.then(() => reader(frame));
    this.queue = Promise.allSettled([this.queue, drawn.then(() => undefined)]).then(() => undefined);
    return result;
  }
}
