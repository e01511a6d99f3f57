import { subset } from '../frame/option-table.js';
import { SHARED_PICTURE_OPTIONS } from '../frame/picture-options.js';
import { Framebuffer } from '../image/framebuffer.js';
import { render } from '../raster/render.js';
import { noteTime } from '../scene/graph/owned.js';
import { noticeMovedTargets } from '../scene/graph/placement.js';
import type { Camera } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { Listeners, ViewEvents } from './events.js';
import { Resolution } from './resolution.js';
import type { Screen } from './screen.js';
import { pictureOptionsOf, type Refine, type ViewOptions } from './view-options.js';

/** A sharp frame holds up the next move, so it waits until motion has stopped for this long. */
const REST_MILLISECONDS = 150;

/** Decides, at each tick of a view, whether to draw and how finely. */
export class Painter {
  /** The last picture. */
  drawn: ViewEvents['draw'] = { width: 0, height: 0, milliseconds: 0 };
  /** Forces a picture, for a change that the scene does not know of. */
  stale = true;
  /** Set if the last picture could not be drawn. */
  failure: { error: unknown } | undefined;
  private readonly frame = new Framebuffer(1, 1);
  private readonly resolution = new Resolution();
  private seen = { time: 0, camera: '', size: '' };
  private movedAt = -Infinity;
  private isSharp = true;
  private refining: AbortController | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly camera: Camera,
    private readonly screen: Screen,
    private readonly listeners: Listeners,
    private readonly until: AbortSignal,
  ) {
    until.addEventListener('abort', () => this.refining?.abort());
  }

  /** Resolves to true if there was nothing to do: the canvas is up to date and sharp, or cannot be for `failure`. */
  async tick(options: ViewOptions): Promise<boolean> {
    const { scene, camera, screen, seen } = this;
    const { lowerResolution = 'camera', refine } = options;
    const ratio = options.pixelRatio ?? devicePixelRatio * screen.zoom;
    const { projection, fov, height, fit, aspect } = camera;
    // The camera's parents need not be in the scene, and so need not stamp it.
    const pose = [camera.paths().map((path) => camera.worldMatrix(path)), projection, fov, height, fit, aspect].join();
    const size = Object.values(screen.pixelsAt(ratio)).join();
    const moved = pose !== seen.camera || size !== seen.size;
    noticeMovedTargets(scene);
    const changed = this.stale || moved || Math.max(scene.stamp, camera.stamp) > seen.time;
    const now = performance.now();
    if (this.drawn.width > 0 && { camera: moved, change: changed, never: false }[lowerResolution]) this.movedAt = now;
    const inMotion = now < this.movedAt + REST_MILLISECONDS;
    if (changed) {
      this.refining?.abort();
      this.refining = undefined;
    } else if (this.failure) {
      return true;
    } else if (this.isSharp || inMotion) {
      if (refine && !inMotion && this.drawn.width > 0) this.refining ??= this.startRefining(refine, options);
      return this.isSharp;
    }

    const scale = inMotion ? this.resolution.scale : 1;
    this.seen = { time: noteTime(), camera: pose, size };
    this.stale = false;
    this.isSharp = scale === 1;
    this.failure = undefined;
    await this.draw(options, ratio, scale).catch((error) => {
      this.failure = { error };
      this.listeners.emit('error', error);
    });
    if (this.movedAt === now) this.movedAt = performance.now();
    return false;
  }

  private async draw(options: ViewOptions, ratio: number, scale: number): Promise<void> {
    const { frame } = this;
    const [start, { width, height }] = [performance.now(), this.screen.pixelsAt(ratio * scale)];
    if (frame.width !== width || frame.height !== height) frame.resize(width, height);
    const picture = pictureOptionsOf(options);
    await (options.draw ? options.draw(frame, picture) : render(this.scene, this.camera, frame, picture));
    if (this.until.aborted) return;
    this.screen.show(frame);
    this.drawn = { width, height, milliseconds: performance.now() - start };
    this.resolution.note(scale, this.drawn.milliseconds);
    this.listeners.emit('draw', this.drawn);
  }

  private startRefining(refine: Refine, options: ViewOptions): AbortController {
    const controller = new AbortController();
    const { signal } = controller;
    // A frame of its own, because an aborted job may write to it for a moment longer.
    const frame = new Framebuffer(this.frame.width, this.frame.height);
    frame.pixels.set(this.frame.pixels);
    const show = (): void => {
      if (!signal.aborted) this.screen.show(frame);
    };
    (async () => refine(frame, { signal, show, options: subset(options, SHARED_PICTURE_OPTIONS) }))().then(
      show,
      (error) => {
        if (!signal.aborted) this.listeners.emit('error', error);
      },
    );
    return controller;
  }
}
