/** The renderer's `domElement`, and its animation loop. */
import type { Framebuffer } from '../index.js';
import { unsupported } from './unsupported.js';

/** Where there is no page, it has just enough for controls and for code that reads its size. */
function standIn(): HTMLCanvasElement {
  const canvas = Object.assign(new EventTarget(), { width: 300, height: 150, style: {} });
  const size = (name: 'width' | 'height'): PropertyDescriptor => ({ get: () => canvas[name] });
  return Object.defineProperties(canvas, {
    clientWidth: size('width'),
    clientHeight: size('height'),
    ownerDocument: { value: canvas },
    toDataURL: { value: () => unsupported('toDataURL in Node', 'await renderer.encode()') },
    getRootNode: { value: () => canvas },
  }) as unknown as HTMLCanvasElement;
}

export function createCanvas(): HTMLCanvasElement {
  // A test's imitation of the DOM, such as jsdom, has a document but cannot draw.
  if (typeof document === 'undefined' || typeof ImageData === 'undefined') return standIn();
  const canvas = document.createElement('canvas');
  canvas.style.display = 'block';
  return canvas;
}

export function show(canvas: HTMLCanvasElement, { pixels, width, height }: Framebuffer): void {
  // jsdom's canvases belong to a document, and complain when they are asked for a context.
  if (typeof ImageData === 'undefined' && 'ownerDocument' in canvas) return;
  const context = canvas.getContext?.('2d');
  const image = context?.createImageData?.(width, height);
  image?.data.set(pixels);
  if (image) context?.putImageData(image, 0, 0);
}

const FRAME_MILLISECONDS = 1000 / 60;

/** Calls back once for each picture that can be drawn, at most as often as the screen shows one. Returns how to stop. */
export function startLoop(callback: (time: number) => void, idle: () => Promise<unknown>): () => void {
  let running = true;
  const tick = (time: number): void => {
    if (!running) return;
    callback(time);
    idle().then(request);
  };
  const request = (): void => {
    if (typeof requestAnimationFrame === 'function') requestAnimationFrame(tick);
    else setTimeout(() => tick(performance.now()), FRAME_MILLISECONDS);
  };
  request();
  return () => {
    running = false;
  };
}
