import type { Camera } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { pickInView } from '../trace/queries/queries.js';
import { type Listeners, POINTER_EVENTS } from './events.js';
import { isDrag } from './gestures.js';
import type { Screen } from './screen.js';
import type { ViewOptions } from './view-options.js';

type PointerEventName = (typeof POINTER_EVENTS)[number];

interface PointedAt {
  readonly canvas: HTMLCanvasElement;
  readonly scene: Scene;
  readonly camera: Camera;
  readonly options: ViewOptions;
  readonly destroyed: boolean;
}

/** Passes the canvas's pointer events on, with what is under them. No ray is cast for an event without a listener. */
export class Pointing {
  isLoading = false;
  private pick: typeof pickInView | undefined;
  /** The events that came before the code that picks. */
  private readonly early: (() => void)[] = [];
  private press: PointerEvent | undefined;
  private dragged = false;

  constructor(
    private readonly view: PointedAt,
    private readonly screen: Screen,
    private readonly listeners: Listeners,
    signal: AbortSignal,
  ) {
    for (const name of POINTER_EVENTS)
      view.canvas.addEventListener(name, (event) => listeners.guard(() => this.receive(name, event)), { signal });
  }

  /** Fetches the ray tracer once there is a listener that needs it. From then on, listeners run within their events. */
  prepare(): void {
    if (this.pick || this.isLoading || !POINTER_EVENTS.some((name) => this.listeners.has(name))) return;
    this.isLoading = true;
    import('../trace/queries/queries.js')
      .then(({ pickInView }) => {
        this.pick = pickInView;
        for (const pass of this.early.splice(0)) this.listeners.guard(pass);
      })
      .catch((error) => this.listeners.emit('error', error))
      .finally(() => {
        this.isLoading = false;
      });
  }

  private receive(name: PointerEventName, original: PointerEvent | MouseEvent): void {
    const { view, screen } = this;
    if (name === 'pointerdown') [this.press, this.dragged] = [original as PointerEvent, false];
    if (this.press && original.buttons > 0) this.dragged ||= isDrag(this.press, original);
    if (this.dragged && name.endsWith('click')) return;
    if (!this.listeners.has(name) || !screen.isShown || view.destroyed) return;

    const [[x, y], viewpoint] = [screen.placeOf(original), view.camera.viewpoint(screen.size, undefined, view.scene)];
    const pass = (): void => {
      if (view.destroyed) return;
      const { pickable } = view.options;
      const meshes = pickable?.filter((node) => !node.destroyed) ?? view.camera.meshes;
      const isMiss = name === 'pointerleave' || name === 'pointercancel' || (pickable && meshes.length === 0);
      const hit = isMiss ? null : (this.pick?.(view.scene, viewpoint, x, y, meshes) ?? null);
      this.listeners.emit(name, { mesh: hit?.mesh ?? null, surface: hit?.surface ?? null, hit, x, y, original });
    };
    if (this.isLoading && !this.pick) this.early.push(pass);
    else pass();
  }
}
