import { callback, oneOf } from '../checks.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import type { Surface } from '../scene/nodes/surface.js';
import type { Hit } from '../trace/queries/hit.js';
import type { DomMouseEvent } from './dom-types.js';

export const POINTER_EVENTS = [
  'click',
  'dblclick',
  'pointerdown',
  'pointerup',
  'pointermove',
  'pointerleave',
  'pointercancel',
] as const;

/** What is under the pointer. */
export interface ViewPointerEvent {
  readonly mesh: Mesh | null;
  /** Null too for a mesh that is not divided into surfaces. */
  readonly surface: Surface | null;
  /** The point, normal, triangle and path. */
  readonly hit: Hit | null;
  /** In CSS pixels from the canvas's top left. */
  readonly x: number;
  readonly y: number;
  readonly original: DomMouseEvent;
}

export interface ViewEvents extends Record<(typeof POINTER_EVENTS)[number], ViewPointerEvent> {
  /** Before each frame, in seconds that the view was not paused. */
  frame: { readonly time: number; readonly delta: number };
  /** After a picture has gone on the canvas. */
  draw: { readonly width: number; readonly height: number; readonly milliseconds: number };
  /** What drawing, a tween or a listener threw. With no listener, it is reported as uncaught, as is what one for `error` throws. */
  error: unknown;
}

const eventName = oneOf(...POINTER_EVENTS, 'frame', 'draw', 'error');

export class Listeners {
  private readonly byName = new Map<string, Set<(event: never) => void>>();

  add<Name extends keyof ViewEvents>(name: Name, listener: (event: ViewEvents[Name]) => void): () => void {
    const listeners = this.byName.get(eventName(name, 'the event')) ?? new Set();
    this.byName.set(name, listeners.add(callback(listener, 'the listener')));
    return () => listeners.delete(listener);
  }

  has(name: keyof ViewEvents): boolean {
    return Boolean(this.byName.get(name)?.size);
  }

  emit<Name extends keyof ViewEvents>(name: Name, event: ViewEvents[Name]): void {
    if (name === 'error' && !this.has(name)) reportError(event);
    for (const listener of [...(this.byName.get(name) ?? [])]) {
      try {
        listener(event as never);
      } catch (error) {
        if (name === 'error') reportError(error);
        else this.emit('error', error);
      }
    }
  }

  /** One fault must not stop the view. */
  guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.emit('error', error);
    }
  }
}
