import type { Viewpoint } from '../../frame/projection.js';
import { array, type DataOf } from '../../kernel/index.js';
import type { Bounds } from '../../math/bounds.js';
import { environmentLighting, type PlacedLight, placeLight } from '../../prepare/lighting-table.js';
import { heapView } from '../../runtime/heap.js';
import type { Scene } from '../../scene/nodes/scene.js';
import { describeFog, type FogRecord } from '../../shading/fog.js';
import { type LightingRecord, LightRecord } from '../../shading/lights/lighting.js';
import type { FrameJob } from '../frame-job.js';
import type { PassRecord } from '../records.js';
import type { ShadingFeatures } from '../tile/material-programs.js';
import { drawShadowMaps } from './shadow-maps.js';

/** A scene's light and fog as they were when a frame began. */
export class FrameLighting {
  readonly features: ShadingFeatures;
  readonly isStudio: boolean;
  private readonly environment: { record: DataOf<typeof LightingRecord>; ready: Promise<void> };
  private readonly lights: PlacedLight[];
  private readonly bounds: Bounds | null;
  private readonly fog: DataOf<typeof FogRecord>;

  constructor(
    scene: Scene,
    private readonly job: FrameJob,
    private readonly view: Viewpoint,
  ) {
    const { environment } = scene;
    const fog = describeFog(scene.fog);
    this.fog = fog.record;
    this.isStudio = !environment;
    this.environment = environmentLighting(environment, job.scope, job.threads);
    this.lights = [...job.tables.instances.lights.values()].map(({ light, world }) =>
      placeLight(light, world, view.eye),
    );
    this.bounds = this.lights.some((light) => light.castShadow) ? scene.worldBounds() : null;
    this.features = {
      rotated: Boolean(environment?.rotation),
      punctual: this.lights.length > 0,
      shadows: this.bounds !== null,
      fog: fog.kind,
    };
  }

  /** Waits for the environment, draws the shadow maps, and returns the fields of a pass that is lit by them. */
  async prepare(): Promise<DataOf<typeof PassRecord>> {
    const { job, view } = this;
    await this.environment.ready;
    const bounds = this.bounds && ((await (await job.loadShaders())?.widen(this.bounds)) ?? this.bounds);
    const records: DataOf<typeof LightRecord>[] = [];
    for (const light of this.lights) {
      records.push({
        ...light.record,
        shadow: bounds && light.castShadow ? await drawShadowMaps(job, light, view, bounds) : 0,
      });
    }
    const layout = array(LightRecord, records.length);
    const lights = job.scope.allocate(layout.size);
    layout.write(heapView(), lights, records);
    return { fog: this.fog, lighting: { ...this.environment.record, lights, lightCount: records.length } };
  }
}
