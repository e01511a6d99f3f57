/** The file's own axes and unit, in which sizes, sections and the triad speak. */

import { UPRIGHT } from '../../formats/load-model.js';
import type { Model } from '../../formats/model.js';
import { compose } from '../../math/affine.js';
import type { Bounds } from '../../math/bounds.js';
import { IDENTITY, invert, type Matrix4, multiply } from '../../math/matrix.js';
import { fromAngles } from '../../math/rotation.js';
import type { Vector3 } from '../../math/vector.js';
import { boundsOf, extentOf } from '../../scene/geometry/extent.js';

export const AXIS_NAMES = ['x', 'y', 'z'] as const;

const METRES = { µm: 1e-6, mm: 0.001, cm: 0.01, dm: 0.1, m: 1, km: 1000, in: 0.0254, ft: 0.3048, yd: 0.9144 };

/** A model as it stands at one moment. */
export class FileSpace {
  /** Null if the file states none. One that has no name gives way to metres. */
  readonly unit: string | null;
  readonly toWorld: Matrix4;
  readonly fromWorld: Matrix4;

  constructor(private readonly model: Model) {
    const { up, metresPerUnit, scale: size, offset } = model.placement;
    const named = Object.entries(METRES).find(([, metres]) => Math.abs(metres / (metresPerUnit ?? 0) - 1) < 1e-6);
    this.unit = metresPerUnit === null ? null : (named?.[0] ?? 'm');
    const unit = named ? size : size / (metresPerUnit ?? 1);
    const quaternion = fromAngles(UPRIGHT[up as keyof typeof UPRIGHT], 'XYZ', 'local');
    this.toWorld = multiply(model.worldMatrix(), compose({ position: offset, quaternion, scale: [unit, unit, unit] }));
    this.fromWorld = invert(this.toWorld) ?? IDENTITY;
  }

  bounds(): Bounds | null {
    const [parent] = this.model.parents as Model[];
    return boundsOf(extentOf(this.model, parent.worldMatrix(), this.fromWorld));
  }

  /** A length as people write it, or the sides of a box, with the unit. */
  format(...lengths: number[]): string {
    return `${lengths.map((length) => rounded(length, 5)).join(' × ')} ${this.unit ?? ''}`.trim();
  }
}

/** Vertices hold about seven digits, and any more are noise. */
export function rounded(value: number, digits = 7): number {
  return Number(value.toPrecision(digits));
}

/** The sides of a box, without the digits that its corners lack. */
export function roundedSize({ min, max }: Bounds): Vector3 {
  const side = (axis: number): number => {
    const exponent = Number(Math.max(-min[axis], max[axis]).toExponential().split('e')[1]);
    return rounded(Number((max[axis] - min[axis]).toFixed(Math.min(Math.max(6 - exponent, 0), 100))));
  };
  return [side(0), side(1), side(2)];
}
