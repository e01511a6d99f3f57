/** Sets up a unidirectional path tracer for one picture: its camera, lights, material kernels and film. */
import type { Viewpoint } from '../../frame/projection.js';
import { array, type DataOf } from '../../kernel/index.js';
import { environmentLighting, environmentRotationOf, placeLights, skyLighting } from '../../prepare/lighting-table.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { SubmeshTable } from '../../prepare/submesh-table.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { runKernel } from '../../runtime/derived.js';
import { heapView } from '../../runtime/heap.js';
import type { Camera } from '../../scene/nodes/camera.js';
import type { Scene } from '../../scene/nodes/scene.js';
import { describeFog } from '../../shading/fog.js';
import { type LightingRecord, LightRecord } from '../../shading/lights/lighting.js';
import { transmits } from '../../shading/material-record.js';
import { tintedPageOf } from '../../shading/page.js';
import { anyHitKernel, needsAnyHit } from '../bvh/any-hit.js';
import { MaterialProgram } from '../bvh/traversal-records.js';
import type { RayScene } from '../ray-scene.js';
import type { TraceSettings } from '../trace-options.js';
import { withBillboards } from './billboards.js';
import { Film } from './film.js';
import { interpolateKernel } from './hit-points.js';
import { catchShadowsKernel } from './lights/caught-shadows.js';
import { emitKernel, emits, type Instances, tabulateEmitters } from './lights/emitters.js';
import { missKernel, tabulateSky } from './lights/environment-light.js';
import { lightSampleCount } from './lights/light-samples.js';
import { IntegratorRecord, Scratch, TILE_SIDE, type TraceFeatures } from './path-records.js';
import { shadeKernel } from './shade.js';
import { waveKernel } from './wavefront.js';

const CACHE_LINE = 64;

function cameraFields(view: Viewpoint, { aperture, focusDistance }: Camera): DataOf<typeof IntegratorRecord> {
  const { right, up, forward, near, far, width, height, focal, principalPoint } = view;
  const lens = {
    inverseFocal: focal.map((pixels) => 1 / pixels),
    principalPoint,
    perspective: Number(view.perspective),
    lensRadius: aperture / 2,
  };
  return {
    right,
    up,
    forward,
    near,
    far,
    width,
    height,
    ...lens,
    focusDistance,
    tilesAcross: Math.ceil(width / TILE_SIDE),
  };
}

/** The material variants that some ray may hit, by their numbers. */
function tracedVariants({ submeshes, materialVariants }: SubmeshTable): Map<number, PlacedMaterialVariant> {
  const traced = submeshes.filter(({ record }) => record.flags & SubmeshFlag.inPicture);
  return new Map(traced.map(({ record }) => [record.materialVariant, materialVariants[record.materialVariant]]));
}

/** It pins the scene as it is when this is made. */
export class PathIntegrator {
  readonly film: Film;
  private readonly address: number;
  private readonly tiles: number;
  private readonly submeshes: SubmeshTable;
  private readonly instances: Instances;
  private readonly lighting: DataOf<typeof LightingRecord>;
  private readonly programs: number;
  private readonly texturesReady: Promise<unknown>;
  private features: TraceFeatures;

  constructor(
    scene: Scene,
    world: RayScene,
    camera: Camera,
    view: Viewpoint,
    settings: TraceSettings,
    private readonly scope: ResourceScope,
    private readonly threads: number,
  ) {
    const { submeshes, instances } = world.tables;
    this.submeshes = submeshes;
    this.tiles = Math.ceil(view.width / TILE_SIDE) * Math.ceil(view.height / TILE_SIDE);

    const { punctual: placed, ambient } = placeLights(instances, view.eye);
    const punctual = placed.map(({ record }) => record);
    const lights = scope.allocate(punctual.length * LightRecord.size);
    array(LightRecord, punctual.length).write(heapView(), lights, punctual);

    const fog = describeFog(scene.fog);
    const materialVariants = tracedVariants(submeshes);
    const any = (test: (materialVariant: PlacedMaterialVariant) => boolean): boolean =>
      [...materialVariants.values()].some(test);
    // A shadow catcher weighs the lights against the environment's irradiance, which only prefiltering finds.
    const environment = any(({ features }) => features.shadowCatcher === 'light')
      ? environmentLighting(scene, scope, threads, false)
      : { record: skyLighting(scene, scope), ready: scene.environment?.ready };
    this.lighting = {
      ...environment.record,
      page: tintedPageOf(settings.background),
      lights,
      lightCount: punctual.length,
      ambient,
    };
    this.texturesReady = Promise.all([world.pin(scope), environment.ready]);
    this.features = {
      studio: !scene.environment,
      rotated: environmentRotationOf(scene) !== 0,
      skybox: settings.skybox,
      sky: false,
      punctual: punctual.length > 0,
      ambient: ambient !== undefined,
      emitters: false,
      alpha: any(({ features }) => features.alphaMode !== 'opaque' || (punctual.length > 0 && transmits(features))),
      fog: fog.kind,
    };
    this.programs = scope.own(Block.zeroed((submeshes.materialVariants.length + 1) * MaterialProgram.size)).address;
    for (const [number, materialVariant] of materialVariants) this.setProgram(number, this.programFor(materialVariant));

    const fields = world.traversalFields(camera.meshes.length > 0 ? camera.meshes : undefined, scope);
    const traversal = {
      ...withBillboards(world, fields, view, settings, scope),
      eye: view.eye,
      programs: this.programs,
    };
    this.instances = { address: instances.block.address, count: instances.count, hidden: fields.hidden };
    const scratchBytes =
      Math.ceil((Scratch.size + (submeshes.materialVariants.length + 1) * 4) / CACHE_LINE) * CACHE_LINE;
    const scratch = scope.own(Block.zeroed(scratchBytes * threads)).address;
    for (let thread = 0; thread < threads; thread++)
      Scratch.write(heapView(), scratch + thread * scratchBytes, { traversal });

    const glass = !settings.skybox && any(({ features }) => transmits(features));
    this.film = new Film(view, { ...settings, glass }, fog.record.color ?? [], scope, threads);
    this.address = scope.own(Block.zeroed(IntegratorRecord.size)).address;
    this.write({
      ...cameraFields(view, camera),
      bounces: settings.bounces,
      surfacesGlow: Number(any((materialVariant) => materialVariant.features.unlit || emits(materialVariant))),
      materialVariantCount: submeshes.materialVariants.length,
      instanceCount: instances.count,
      lighting: this.lighting,
      skybox: Number(settings.skybox),
      white: 1 / (settings.exposure || 1),
      fog: fog.record,
      film: this.film.sums,
      scratch,
      scratchBytes,
    });
  }

  private write(fields: DataOf<typeof IntegratorRecord>): void {
    IntegratorRecord.write(heapView(), this.address, fields);
  }

  private setProgram(number: number, program: DataOf<typeof MaterialProgram>): void {
    MaterialProgram.write(heapView(), this.programs + number * MaterialProgram.size, program);
  }

  private programFor(materialVariant: PlacedMaterialVariant): DataOf<typeof MaterialProgram> {
    const { features } = materialVariant;
    return {
      material: materialVariant.address,
      anyHit: this.features.alpha && needsAnyHit(features) ? anyHitKernel(this.scope, materialVariant) : 0,
      interpolate: interpolateKernel(varyingsOf(features, !features.unlit, true)),
      shade: shadeKernel(this.scope, materialVariant, this.features.fog),
      emit: emits(materialVariant) ? emitKernel(this.scope, materialVariant) : 0,
      catchShadows: features.shadowCatcher ? catchShadowsKernel(features.shadowCatcher, this.features.rotated) : 0,
      lit: Number(!features.unlit),
      subject: Number(!materialVariant.helper),
    };
  }

  /** Waits for the textures, and builds the distributions that lights are sampled from. */
  async prepare(): Promise<void> {
    const { scope, threads } = this;
    await this.texturesReady;
    const skyCells = await tabulateSky(this.lighting, this.features, scope, threads);
    const emitters = await tabulateEmitters(this.address, this.submeshes, this.instances, scope, threads);
    this.features = { ...this.features, sky: skyCells !== 0, emitters: emitters !== undefined };
    this.write({ skyCells, ...emitters, lightSampleCount: lightSampleCount(this.features) });
    this.setProgram(this.submeshes.materialVariants.length, { shade: missKernel(this.features) });
  }

  /** Adds `count` samples to every pixel, from number `first` on. */
  addSamples(first: number, count: number): Promise<void> {
    return runKernel(waveKernel(this.features), [this.address, first, count], this.tiles, this.threads);
  }

  /** Makes the threads skip the tiles that they have not begun. */
  cancel(): void {
    this.write({ cancelled: 1 });
  }

  get sawSubject(): boolean {
    return heapView().getInt32(this.address + IntegratorRecord.offsets.sawSubject, true) !== 0;
  }
}
