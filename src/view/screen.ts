import { NinuaError } from '../errors.js';
import type { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import { limits } from '../limits.js';
import { holdLayout } from './canvas-layout.js';

/** A canvas whose size on the page is the page's to decide, however many pixels are put in it. */
export class Screen {
  /** Of the canvas's content, in CSS pixels. Zero until it is laid out, and while it is hidden. */
  size: Size = { width: 0, height: 0 };
  /** False while it is scrolled out of sight. */
  isInViewport = true;
  /** Catches up with the page's styles. Call it at each refresh. */
  readonly follow: () => void;
  private readonly context: CanvasRenderingContext2D;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    until: AbortSignal,
  ) {
    const context = canvas.getContext('2d');
    if (!context) throw new NinuaError('INVALID_ARGUMENT', 'the canvas already has a context that is not 2D');
    this.context = context;
    this.follow = holdLayout(canvas, until);
    const observers = [
      new ResizeObserver(([{ contentRect }]) => {
        this.size = { width: contentRect.width, height: contentRect.height };
      }),
      new IntersectionObserver((entries) => {
        this.isInViewport = entries[entries.length - 1].isIntersecting;
      }),
    ];
    for (const observer of observers) {
      observer.observe(canvas);
      until.addEventListener('abort', () => observer.disconnect());
    }
  }

  get isShown(): boolean {
    return this.size.width > 0 && this.size.height > 0;
  }

  /** The CSS `zoom` of the canvas and all around it, which its own lengths leave out. */
  get zoom(): number {
    return this.canvas.currentCSSZoom ?? 1;
  }

  pixelsAt(ratio: number): Size {
    const { width, height } = this.size;
    const fitting = Math.min(ratio, limits.pictureSide / Math.max(width, height));
    return { width: Math.max(1, Math.round(width * fitting)), height: Math.max(1, Math.round(height * fitting)) };
  }

  /** Where a mouse event is, in CSS pixels from the top left of the content. */
  placeOf({ offsetX, offsetY }: MouseEvent): [x: number, y: number] {
    const { paddingLeft, paddingTop } = getComputedStyle(this.canvas);
    return [offsetX / this.zoom - parseFloat(paddingLeft), offsetY / this.zoom - parseFloat(paddingTop)];
  }

  show({ pixels, width, height }: Framebuffer): void {
    const { canvas } = this;
    this.follow();
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.context.putImageData(new ImageData(pixels, width, height), 0, 0);
  }
}
