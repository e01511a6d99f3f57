/** The settings of `WebGLRenderer` that say where and over what it draws. */
import * as THREE from 'three';
import { createCanvas, show } from './canvas.js';
import { DepthBuffers } from './depth-buffers.js';
import { DrawingBuffer, intersection } from './drawing-buffer.js';
import { backgroundOf, isSrgb } from './frame.js';
import { GpuMembers } from './gpu-members.js';

/** `WebGLRenderer`'s. Those that are not listed concern only a GPU, and have no effect. */
export interface NinuaRendererParameters extends THREE.WebGLRendererParameters {
  /** Four samples to a pixel. */
  antialias?: boolean | undefined;
  /** Makes the clear colour transparent at first. */
  alpha?: boolean | undefined;
  /** As for `render`. Pixels do not depend on it. */
  threads?: number | undefined;
}

function setRectangle(target: THREE.Vector4, x: THREE.Vector4 | number, y = 0, width = 0, height = 0): void {
  if (typeof x === 'number') target.set(x, y, width, height);
  else target.copy(x);
}

/** The size, viewport, scissor and clear colour of a `NinuaRenderer`, with the names that three.js gives them. */
export abstract class RendererState extends GpuMembers {
  /** In a browser, a canvas that shows each picture when it is drawn. In Node it only has the size. */
  readonly domElement: HTMLCanvasElement;
  autoClear = true;
  autoClearColor = true;
  autoClearDepth = true;
  autoClearStencil = true;
  /** sRGB, or linear sRGB. */
  outputColorSpace: string = THREE.SRGBColorSpace;
  /** @internal */
  protected readonly buffer: DrawingBuffer;
  /** @internal */
  protected readonly depths = new DepthBuffers();
  private readonly size: THREE.Vector2;
  private readonly viewport: THREE.Vector4;
  private readonly scissor: THREE.Vector4;
  private readonly color = new THREE.Color(0);
  private alpha: number;
  private pixelRatio = 1;
  private scissorTest = false;

  constructor({ canvas, alpha }: NinuaRendererParameters) {
    super();
    this.domElement = (canvas as HTMLCanvasElement | undefined) ?? createCanvas();
    const { width, height } = this.domElement;
    this.buffer = new DrawingBuffer(Math.max(width, 1), Math.max(height, 1), (frame) => show(this.domElement, frame));
    this.size = new THREE.Vector2(width, height);
    this.viewport = this.buffer.bounds;
    this.scissor = this.buffer.bounds;
    this.alpha = alpha ? 0 : 1;
  }

  getPixelRatio(): number {
    return this.pixelRatio;
  }

  setPixelRatio(value: number | undefined): void {
    if (value !== undefined) this.setDrawingBufferSize(this.size.x, this.size.y, value);
  }

  getSize(target: THREE.Vector2): THREE.Vector2 {
    return target.copy(this.size);
  }

  setSize(width: number, height: number, updateStyle = true): void {
    this.setDrawingBufferSize(width, height, this.pixelRatio);
    if (updateStyle) Object.assign(this.domElement.style ?? {}, { width: `${width}px`, height: `${height}px` });
  }

  getDrawingBufferSize(target: THREE.Vector2): THREE.Vector2 {
    return target.copy(this.size).multiplyScalar(this.pixelRatio).floor();
  }

  setDrawingBufferSize(width: number, height: number, pixelRatio: number): void {
    const [across, down] = [Math.floor(width * pixelRatio), Math.floor(height * pixelRatio)];
    this.depths.clear(this.buffer.bounds);
    // A canvas that is hidden may have no size.
    this.buffer.resize(across === 0 ? 1 : across, down === 0 ? 1 : down);
    Object.assign(this.domElement, { width: across, height: down });
    this.size.set(width, height);
    this.pixelRatio = pixelRatio;
    this.setViewport(0, 0, width, height);
  }

  getViewport(target: THREE.Vector4): THREE.Vector4 {
    return target.copy(this.viewport);
  }

  /** In device pixels. */
  getCurrentViewport(target: THREE.Vector4): THREE.Vector4 {
    target.copy(this.viewport).multiplyScalar(this.pixelRatio);
    // The canvas's own size is rounded down.
    return this.viewport.equals(new THREE.Vector4(0, 0, this.size.x, this.size.y)) ? target.floor() : target.round();
  }

  setViewport(x: THREE.Vector4 | number, y?: number, width?: number, height?: number): void {
    setRectangle(this.viewport, x, y, width, height);
  }

  getScissor(target: THREE.Vector4): THREE.Vector4 {
    return target.copy(this.scissor);
  }

  setScissor(x: THREE.Vector4 | number, y?: number, width?: number, height?: number): void {
    setRectangle(this.scissor, x, y, width, height);
  }

  getScissorTest(): boolean {
    return this.scissorTest;
  }

  setScissorTest(enable: boolean): void {
    this.scissorTest = enable;
  }

  getClearColor(target: THREE.Color): THREE.Color {
    return target.copy(this.color);
  }

  setClearColor(color: THREE.ColorRepresentation, alpha = 1): void {
    this.color.set(color);
    this.alpha = alpha;
  }

  getClearAlpha(): number {
    return this.alpha;
  }

  setClearAlpha(alpha: number): void {
    this.alpha = alpha;
  }

  clear(color = true, depth = true, _stencil = true): void {
    if (color) this.fill(this.color, this.alpha);
    if (depth) this.depths.clear(this.writableArea());
  }

  clearColor(): void {
    this.clear(true, false);
  }

  clearDepth(): void {
    this.clear(false, true);
  }

  /** There is no stencil buffer. */
  clearStencil(): void {}

  /** @internal What the scissor lets through, in device pixels. */
  protected writableArea(): THREE.Vector4 {
    const { bounds } = this.buffer;
    return this.scissorTest
      ? intersection(bounds, this.scissor.clone().multiplyScalar(this.pixelRatio).round())
      : bounds;
  }

  /** @internal */
  protected fill(color: THREE.Color, alpha: number): void {
    const [red, green, blue, opacity = 1] = backgroundOf(color, alpha, isSrgb(this.outputColorSpace));
    const encoded = new THREE.Color(red, green, blue).convertLinearToSRGB();
    const [r, g, b, a] = [...encoded, opacity].map((value) => Math.round(255 * Math.min(value, 1)));
    this.buffer.fill(this.writableArea(), [r, g, b, a]);
  }
}
