/**
 * The depths that one `render` leaves for the next, when nothing clears them in between. Few programs rely on that, so a
 * frame that clears keeps none, and is drawn again for them if the next frame turns out to need them.
 */
import type { Vector4 } from 'three';
import type { DepthBuffer } from '../index.js';
import { intersection, isEmpty } from './drawing-buffer.js';
import { unsupported } from './unsupported.js';

interface Drawn {
  readonly viewport: Vector4;
  readonly area: Vector4;
  depths: DepthBuffer | undefined;
}

export class DepthBuffers {
  private drawn: Drawn[] = [];
  /** Draws the last frame again. It works only until a scene is next read. */
  private last: { drawn: Drawn; redraw(depths: DepthBuffer): void } | undefined;

  clear(area: Vector4): void {
    this.drawn = this.drawn.filter((drawn) => !intersection(drawn.area, area).equals(drawn.area));
  }

  /**
   * Call it before reading a scene to draw in `area`. Returns the depths to draw with, if there are any or if `keep` asks.
   * `cleared` says that depth has just been cleared there.
   */
  begin(viewport: Vector4, area: Vector4, cleared: boolean, keep: boolean): DepthBuffer | undefined {
    const { last } = this;
    this.last = undefined;
    const under = cleared ? [] : this.drawn.filter((drawn) => !isEmpty(intersection(drawn.area, area)));
    const [earlier] = under;
    if (!earlier) {
      this.drawn.push({ viewport, area, depths: keep ? {} : undefined });
      return this.drawn.at(-1)?.depths;
    }
    if (under.length > 1 || !earlier.viewport.equals(viewport) || (!earlier.depths && last?.drawn !== earlier))
      unsupported("drawing against another viewport's depths", 'call clearDepth() first');
    if (!earlier.depths) {
      earlier.depths = {};
      last?.redraw(earlier.depths);
    }
    return earlier.depths;
  }

  /** Notes how to draw again the frame that `begin` gave no depths. */
  end(redraw: (depths: DepthBuffer) => void): void {
    const drawn = this.drawn.at(-1);
    if (drawn) this.last = { drawn, redraw };
  }
}
