/** Traces the shadows that fall on a shadow catcher: one ray to each punctual light, so that they have no noise. */
import { callKernel, F32x4, I32x4, LANES, Vec3, when } from '../../../kernel/index.js';
import { SubmeshFlag } from '../../../prepare/records.js';
import type { Slot } from '../../../runtime/kernel-table.js';
import { leftByShadows } from '../../../shading/lights/shadow-catcher.js';
import type { ShadowCatcher } from '../../../shading/material-record.js';
import { traversalKernel } from '../../bvh/traversal.js';
import { Records, writeVectors } from '../path-packet.js';
import { stageKernel } from '../path-records.js';
import { Vertex } from '../path-vertex.js';
import { reachOf } from './light-samples.js';

/** Fills the scratch's `leftByShadows` for the paths being shaded. */
export function catchShadowsKernel(kind: ShadowCatcher, rotated: boolean): Slot {
  const traverse = traversalKernel({ any: true, alpha: true });
  return stageKernel('catchShadows', [kind, rotated], (stage) => {
    const { integrator, scratch } = stage;
    const vertex = new Vertex(stage);
    const shadows = new Records(LANES.map((lane) => scratch.lightSamples.at(0).shadows.at(lane)));
    const features = { rotated, punctual: true, shadows: true };
    const left = leftByShadows(kind, vertex.point, integrator.lighting, features, (light, direction, distance) => {
      shadows.set((shadow) => shadow.light, new Vec3(1), 0);
      vertex.spawn(shadows, direction, reachOf(light, distance), I32x4.of(SubmeshFlag.castsShadow));
      for (const { ray, light: arriving } of shadows.records) {
        callKernel(traverse, scratch.traversal.place.address, ray.place.address);
        when(ray.hit.instance.get().ge(0), () => arriving.set(F32x4.of(0)));
      }
      return shadows.get((shadow) => shadow.light).xyz;
    });
    writeVectors(scratch.leftByShadows, left);
  });
}
