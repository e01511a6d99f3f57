import { timelinesUnder } from '../animation/timeline.js';
import { reject } from '../checks.js';
import { memoryUsage } from '../jobs/memory-usage.js';
import { countGeometry } from '../prepare/geometry-counts.js';
import { threadCount } from '../runtime/pool.js';
import { nodeOf } from '../scene/graph/attributes.js';
import { Camera } from '../scene/nodes/camera.js';
import { Scene } from '../scene/nodes/scene.js';
import type { Canvas } from './dom-types.js';
import { Listeners, type ViewEvents } from './events.js';
import { bindGestures } from './gestures.js';
import { OrbitControls } from './orbit-controls.js';
import { Painter } from './painter.js';
import { Pointing } from './pointing.js';
import { Screen } from './screen.js';
import type { StatisticsOverlay, ViewStatistics } from './statistics.js';
import { mergeOptions, OPTIONS_BESIDE_PICTURE, type ViewOptions } from './view-options.js';

/** After a longer gap, as when the tab was hidden, animation goes on from where it was. */
const LONGEST_STEP_SECONDS = 0.5;

const nextFrame = (): Promise<number> => new Promise((resolve) => requestAnimationFrame(resolve));

/**
 * Keeps a canvas showing a scene, and runs the scene's tweens. It draws only when something has changed.
 *
 * @example
 * const view = new View(document.querySelector('canvas'), scene, camera, { background: 'white' });
 * view.on('frame', ({ delta }) => cube.turn([0, 45 * delta, 0]));
 * view.on('click', ({ mesh }) => mesh?.destroy());
 */
export class View {
  readonly controls: OrbitControls;
  /** Stops time: tweens and `frame` events. Changes, the controls' too, are still drawn. */
  paused = false;
  private current: ViewOptions;
  private time = 0;
  private readonly life = new AbortController();
  private readonly listeners = new Listeners();
  private readonly screen: Screen;
  private readonly painter: Painter;
  private readonly pointing: Pointing;
  private overlay: StatisticsOverlay | undefined;
  private readonly waiting: [resolve: () => void, reject: (error: unknown) => void][] = [];

  constructor(
    readonly canvas: Canvas,
    readonly scene: Scene,
    readonly camera: Camera,
    options: ViewOptions = {},
  ) {
    if (canvas?.localName !== 'canvas') reject('canvas', 'a canvas element', canvas);
    nodeOf('a Scene', Scene)(scene, 'scene');
    nodeOf('a Camera', Camera)(camera, 'camera');
    this.current = mergeOptions({}, options);
    const { signal } = this.life;
    this.screen = new Screen(canvas, signal);
    this.painter = new Painter(scene, camera, this.screen, this.listeners, signal);
    this.controls = new OrbitControls(scene, camera);
    // Pointing comes first, so that a listener can turn the controls off to drag something itself.
    this.pointing = new Pointing(this, this.screen, this.listeners, signal);
    bindGestures(this, signal);
    void this.run();
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return 'View';
  }

  get options(): Readonly<ViewOptions> {
    return this.current;
  }

  /** Changes some options and keeps the rest. One given as undefined goes back to its default. */
  configure(changes: ViewOptions): this {
    this.current = mergeOptions(this.current, changes);
    return Object.keys(changes).every((name) => name in OPTIONS_BESIDE_PICTURE) ? this : this.redraw();
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof ViewEvents>(name: Name, listener: (event: ViewEvents[Name]) => void): () => void {
    const remove = this.listeners.add(name, listener);
    this.pointing.prepare();
    return remove;
  }

  /** Draws again though the scene is the same, as a `draw` function of your own may need. */
  redraw(): this {
    this.painter.stale = true;
    return this;
  }

  /** Resolves when the canvas shows the scene as it is, at full resolution, or the view is destroyed. Rejects if that picture cannot be drawn. */
  settled(): Promise<void> {
    // A change of the canvas's size is known only after the next frame's layout.
    return nextFrame().then(() => (this.destroyed ? undefined : new Promise((...settle) => this.waiting.push(settle))));
  }

  get statistics(): ViewStatistics {
    const { triangles } = countGeometry(this.scene);
    return { triangles, ...this.painter.drawn, bytes: memoryUsage().bytes, threads: threadCount(this.current.threads) };
  }

  get destroyed(): boolean {
    return this.life.signal.aborted || this.scene.destroyed || this.camera.destroyed;
  }

  /** Lets go of the canvas, and leaves the scene as it is. Destroying the scene or the camera does this too. */
  destroy(): void {
    this.life.abort();
    this.overlay?.remove();
    this.settle();
  }

  private settle(failure?: Painter['failure']): void {
    for (const [resolve, fail] of this.waiting.splice(0)) failure ? fail(failure.error) : resolve();
  }

  private async run(): Promise<void> {
    await nextFrame();
    for (let last = performance.now() / 1000; this.isAlive(); ) {
      // Asked for first, so that a picture that takes longer than a refresh is followed at once by the next.
      const [now, refreshed] = [performance.now() / 1000, nextFrame()];
      if (!this.paused) this.advance(now, Math.min(now - last, LONGEST_STEP_SECONDS));
      last = now;
      if (this.isAlive())
        await this.paint().catch((error) => {
          this.settle({ error });
          this.listeners.emit('error', error);
        });
      await refreshed;
    }
  }

  private isAlive(): boolean {
    if (this.destroyed) this.destroy();
    return !this.destroyed;
  }

  private advance(now: number, delta: number): void {
    for (const timeline of timelinesUnder([this.scene, this.camera])) {
      // Another view of the same node may have covered part of this time.
      this.listeners.guard(() => timeline.advance(Math.min(delta, now - timeline.shownAt)));
      timeline.shownAt = now;
    }
    this.time += delta;
    this.listeners.emit('frame', { time: this.time, delta });
  }

  private async paint(): Promise<void> {
    const { screen, painter } = this;
    screen.follow();
    const isFirst = painter.drawn.width === 0;
    // Nothing is shown to be clicked on before clicks can be answered.
    const isReady = !this.pointing.isLoading;
    const isWanted = isFirst ? isReady : screen.isInViewport || this.waiting.length > 0;
    if (screen.isShown && isWanted && (await painter.tick(this.current)) && isReady) this.settle(painter.failure);
    if (this.current.statistics) this.overlay ??= new (await import('./statistics.js')).StatisticsOverlay(this.canvas);
    if (this.isAlive() && this.current.statistics && screen.isShown && screen.isInViewport) {
      this.overlay?.refresh(painter.drawn, () => this.statistics);
    } else {
      this.overlay?.remove();
    }
  }
}
