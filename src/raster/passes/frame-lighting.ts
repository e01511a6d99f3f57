/** Takes a snapshot of what lights a frame: image-based lighting (IBL), punctual lights and fog. */

import type { RenderSettings } from '../../frame/picture-options.js';
import { array, type DataOf } from '../../kernel/index.js';
import type { Bounds } from '../../math/bounds.js';
import {
  environmentLighting,
  environmentRotationOf,
  type PlacedLight,
  placeLights,
  skyLighting,
} from '../../prepare/lighting-table.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { ResourceScope } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import type { Scene } from '../../scene/nodes/scene.js';
import { describeFog, type FogRecord } from '../../shading/fog.js';
import { LightRecord } from '../../shading/lights/lighting.js';
import type { Lighting } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import type { catcherProgram } from '../tile/catcher-program.js';
import type { ShadingFeatures } from '../tile/material-programs.js';

/** A scene's light and fog as they were when a frame began. */
export class FrameLighting {
  readonly features: ShadingFeatures;
  readonly isStudio: boolean;
  /** Whether any surface in the picture lets light through. */
  readonly hasGlass: boolean;
  /** Resolves when the environment is prefiltered, and `features` are complete. */
  readonly ready: Promise<unknown>;
  /** Set by then, if the scene has a shadow catcher. */
  catcherProgram: typeof catcherProgram | undefined;
  readonly environment: Lighting;
  readonly lights: PlacedLight[];
  /** Of the scene, if any light casts shadows. */
  readonly bounds: Bounds | null;
  readonly fog: DataOf<typeof FogRecord>;

  constructor(scene: Scene, { tables, scope, threads, camera }: Rasterizer, { glass, webgl }: RenderSettings) {
    const fog = describeFog(scene.fog);
    this.fog = fog.record;
    this.isStudio = !scene.environment;
    // In WebGL's conventions the scene's environment is only the sky.
    const { record, ready } =
      !webgl || webgl.sky?.blur
        ? environmentLighting(scene, scope, threads, webgl !== undefined)
        : { record: skyLighting(scene, scope), ready: scene.environment?.ready };
    const { punctual, ambient } = placeLights(tables.instances, camera.eye);
    this.environment = { ...record, ambient };
    const hasCatcher = tables.submeshes.materialVariants.some(({ features }) => features.shadowCatcher);
    this.lights = punctual;
    this.bounds = this.lights.some((light) => light.castShadow) ? scene.worldBounds() : null;
    const anyHas = (flag: number, without = 0): boolean =>
      tables.submeshes.submeshes.some(({ record }) => (record.flags & (flag | without)) === flag);
    this.hasGlass = anyHas(SubmeshFlag.inPicture, SubmeshFlag.inTransmissionBuffer);
    this.features = {
      rotated: environmentRotationOf(scene) !== 0,
      punctual: this.lights.length > 0,
      shadows: this.bounds !== null,
      ambient: ambient !== undefined,
      tintedShadows: glass === 'full' && this.bounds !== null && anyHas(SubmeshFlag.castsTintedShadow),
      fog: fog.kind,
    };
    this.ready = Promise.all([ready, hasCatcher && this.loadCatcher(), this.bounds && this.loadShadowLookup()]);
  }

  /** Lists the punctual lights, each with the address of its shadow maps if it has any. */
  punctual(shadows: readonly number[], scope: ResourceScope): Lighting {
    const records = this.lights.map(({ record }, index) => ({ ...record, shadow: shadows[index] ?? 0 }));
    const lights = scope.allocate(LightRecord.size * records.length);
    array(LightRecord, records.length).write(heapView(), lights, records);
    return { lights, lightCount: records.length };
  }

  private async loadShadowLookup(): Promise<void> {
    this.features.shadowMapped = (await import('../../shading/lights/shadow-lookup.js')).shadowMapped;
  }

  private async loadCatcher(): Promise<void> {
    this.catcherProgram = (await import('../tile/catcher-program.js')).catcherProgram;
  }
}
