/** Cuts a staged model for each view: sets the scene's clip planes to face the camera, and caps what they cut. */
import { NinuaError } from '../../errors.js';
import type { Model } from '../../formats/model.js';
import type { Plane } from '../../frame/clip-planes.js';
import { magnificationAt, type Viewpoint } from '../../frame/projection.js';
import { type Bounds, centerOf, radiusOf } from '../../math/bounds.js';
import { transformPoint } from '../../math/matrix.js';
import { dot, length, normalize, scale, subtract, type Vector3 } from '../../math/vector.js';
import { noteTime } from '../../scene/graph/owned.js';
import type { Group } from '../../scene/nodes/group.js';
import type { Scene } from '../../scene/nodes/scene.js';
import { AXIS_NAMES, FileSpace, rounded } from '../measures/file-space.js';
import { buildCaps } from './caps.js';
import type { Section } from './section-option.js';

/** The plane moves this share of the model into what is kept, so that a face which lies in it is cut away for certain. */
const NUDGE = 4e-6;
/** A plane whose normal is within this of right angles to the view is seen edge on. */
const EDGE_ON = 1e-6;

export interface SectionLook {
  readonly style?: string | undefined;
  /** Leaves the model whole where a plane is seen edge on, as the other views of a sheet have it. */
  readonly wholeIfEdgeOn?: boolean;
  /** Set if a clip plays, and may bring the model to a plane that misses it at first. */
  readonly isPlaying?: boolean;
}

export class Sections {
  /** Those that cut the latest view, such as `'X = 10 mm'`. */
  names: string[] = [];
  private readonly planes: { axis: number; at: number }[];
  private readonly bounds: Bounds;
  private caps: Group | undefined;
  private key = '';
  private time = 0;

  constructor(
    private readonly scene: Scene,
    private readonly model: Model,
    sections: readonly Section[],
    private readonly look: SectionLook,
  ) {
    const space = new FileSpace(model);
    this.bounds = space.bounds() ?? { min: [0, 0, 0], max: [0, 0, 0] };
    this.planes = [...new Set(sections)].map((section) => {
      const axis = AXIS_NAMES.indexOf(section[0] as 'x');
      const at = section.length > 1 ? Number(section.slice(2)) : centerOf(this.bounds)[axis];
      const [low, high] = [this.bounds.min[axis], this.bounds.max[axis]];
      if (look.isPlaying || (rounded(at) >= rounded(low) && rounded(at) <= rounded(high))) return { axis, at };
      const range = `${section[0]} runs from ${space.format(low)} to ${space.format(high)}`;
      throw new NinuaError('INVALID_ARGUMENT', `the section ${section} misses the model, whose ${range}`);
    });
  }

  /** Returns whether the cut differs from that of the view before. */
  cutFor(view: Viewpoint): boolean {
    const space = new FileSpace(this.model);
    const [radius, middle] = [radiusOf(this.bounds), transformPoint(space.toWorld, centerOf(this.bounds))];
    this.names = [];
    const planes = this.planes.flatMap(({ axis, at }): Plane[] => {
      const [a, b, c, d] = [0, 4, 8, 12].map((column) => space.fromWorld[column + axis]);
      const normal: Vector3 = [a, b, c];
      const towardsEye = view.perspective ? subtract(view.eye, middle) : scale(view.forward, -1);
      const facing = dot(normalize(normal), normalize(towardsEye));
      if (this.look.wholeIfEdgeOn && Math.abs(facing) < EDGE_ON) return [];
      const side = view.perspective ? (dot(normal, view.eye) + d - at) / radius : facing;
      const kept = side > -EDGE_ON ? -1 : 1;
      this.names.push(`${AXIS_NAMES[axis].toUpperCase()} = ${space.format(Math.abs(at) < radius * NUDGE ? 0 : at)}`);
      const offset = (d - at) * kept - radius * NUDGE;
      return [[...scale(normal, kept / length(normal)), offset / length(normal)]];
    });

    // Diagonal lines that are a whole number of pixels apart along a row all look alike. Some caps have 1.5 times that.
    const pixels = Math.SQRT2 * Math.max(4, Math.round(Math.min(view.width, view.height) / 106));
    const depth = Math.abs(dot(subtract(middle, view.eye), view.forward)) || 1;
    const spacing = rounded(pixels / magnificationAt(view, depth)[1], view.perspective ? 2 : 5);
    const hatch = this.look.style === 'drawing' ? spacing : undefined;
    const key = JSON.stringify([planes, hatch]);
    if (key === this.key && this.model.stamp <= this.time) return false;
    [this.key, this.time] = [key, noteTime()];
    this.clear();
    this.scene.clipPlanes = planes;
    if (planes.length > 0 && this.look.style !== 'wireframe') this.caps = buildCaps(this.scene, hatch);
    return true;
  }

  /** Makes the model whole again. */
  clear(): void {
    this.caps?.destroy();
    this.caps = undefined;
    this.scene.clipPlanes = [];
  }
}
