import { array, type DataOf } from '../kernel/index.js';
import type { Viewpoint } from '../math/viewpoint.js';
import { placeLight, skyLighting } from '../prepare/lighting-table.js';
import type { PartTable, PlacedFinish } from '../prepare/part-table.js';
import { varyingsOf } from '../prepare/primitive-values.js';
import { PartFlag, PRIMITIVE_KINDS } from '../prepare/records.js';
import { Block, type Holdings } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapView } from '../runtime/heap.js';
import type { Camera } from '../scene/camera.js';
import type { Scene } from '../scene/scene.js';
import { describeFog } from '../shading/fog.js';
import { type LightingRecord, LightRecord } from '../shading/lighting.js';
import { transmits } from '../shading/material-record.js';
import { emitKernel, emits, type Instances, tabulateEmitters } from './emitters.js';
import { Film, premultiplied } from './film.js';
import { lightSampleCount } from './light-samples.js';
import { mayLetPass, stopsKernel } from './passing.js';
import { JobRecord, Scratch, TILE_SIDE, type TraceFeatures } from './path-records.js';
import { locateKernel } from './points.js';
import type { RayScene } from './ray-scene.js';
import { shadeKernel } from './shade.js';
import { missKernel, tabulateSky } from './sky.js';
import type { TraceSettings } from './trace-options.js';
import { FinishProgram } from './walk-records.js';
import { waveKernel } from './wave.js';

const CACHE_LINE = 64;

function cameraFields(view: Viewpoint, { aperture, focusDistance }: Camera): DataOf<typeof JobRecord> {
  const { right, up, forward, near, far, width, height } = view;
  const lens = {
    unitsPerPixel: 1 / view.pixelsPerUnit,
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

/** The finishes that some ray may hit, by their numbers. */
function tracedFinishes({ parts, finishes }: PartTable): Map<number, PlacedFinish> {
  const traced = parts.filter(
    ({ record }) => record.flags & PartFlag.inPicture && PRIMITIVE_KINDS[record.kind].mode === 'triangles',
  );
  return new Map(traced.map(({ record }) => [record.finish, finishes[record.finish]]));
}

/** One picture's hold on a scene, as it was when this was made. */
export class PathJob {
  readonly film: Film;
  private readonly address: number;
  private readonly tiles: number;
  private readonly parts: PartTable;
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
    private readonly holdings: Holdings,
    private readonly threads: number,
  ) {
    const { parts, instances } = world.tables;
    this.parts = parts;
    this.texturesReady = world.pin(holdings);
    this.tiles = Math.ceil(view.width / TILE_SIDE) * Math.ceil(view.height / TILE_SIDE);

    const lamps = [...instances.lights.values()].map(({ light, world }) => placeLight(light, world, view.eye).record);
    const lights = holdings.allocate(lamps.length * LightRecord.size);
    array(LightRecord, lamps.length).write(heapView(), lights, lamps);
    this.lighting = { ...skyLighting(scene.environment, holdings), lights, lightCount: lamps.length };

    const fog = describeFog(scene.fog);
    const finishes = tracedFinishes(parts);
    const any = (test: (finish: PlacedFinish) => boolean): boolean => [...finishes.values()].some(test);
    this.features = {
      studio: !scene.environment,
      rotated: Boolean(scene.environment?.rotation),
      skybox: settings.skybox,
      sky: false,
      lamps: lamps.length > 0,
      emitters: false,
      alpha: any(({ features }) => features.alphaMode !== 'opaque' || (lamps.length > 0 && transmits(features))),
      fog: fog.kind,
    };
    this.programs = holdings.own(Block.zeroed((parts.finishes.length + 1) * FinishProgram.size)).address;
    for (const [number, finish] of finishes) this.setProgram(number, this.programFor(finish));

    const walk = {
      ...world.walkFields(camera.meshes.length > 0 ? camera.meshes : undefined, holdings),
      eye: view.eye,
      programs: this.programs,
    };
    this.instances = { address: instances.block.address, count: instances.count, hidden: walk.hidden ?? 0 };
    const scratchBytes = Math.ceil((Scratch.size + (parts.finishes.length + 1) * 4) / CACHE_LINE) * CACHE_LINE;
    const scratch = holdings.own(Block.zeroed(scratchBytes * threads)).address;
    for (let thread = 0; thread < threads; thread++)
      Scratch.write(heapView(), scratch + thread * scratchBytes, { walk });

    this.film = new Film(view, settings, fog.record.color ?? [], holdings, threads);
    this.address = holdings.own(Block.zeroed(JobRecord.size)).address;
    this.write({
      ...cameraFields(view, camera),
      bounces: settings.bounces,
      surfacesGlow: Number(any((finish) => finish.features.unlit || emits(finish))),
      finishCount: parts.finishes.length,
      instanceCount: instances.count,
      lighting: this.lighting,
      backdrop: settings.skybox ? [] : premultiplied(settings.background, 1 / (settings.exposure || 1)),
      fog: fog.record,
      film: this.film.sums,
      scratch,
      scratchBytes,
    });
  }

  private write(fields: DataOf<typeof JobRecord>): void {
    JobRecord.write(heapView(), this.address, fields);
  }

  private setProgram(number: number, program: DataOf<typeof FinishProgram>): void {
    FinishProgram.write(heapView(), this.programs + number * FinishProgram.size, program);
  }

  private programFor(finish: PlacedFinish): DataOf<typeof FinishProgram> {
    const { features } = finish;
    return {
      material: this.parts.block.address + finish.offset,
      stops: this.features.alpha && mayLetPass(features) ? stopsKernel(this.holdings, finish) : 0,
      locate: locateKernel(varyingsOf(features, !features.unlit, true)),
      shade: shadeKernel(this.holdings, finish, this.features.fog),
      emit: emits(finish) ? emitKernel(this.holdings, finish) : 0,
      lit: Number(!features.unlit),
      subject: Number(!finish.helper),
    };
  }

  /** Waits for the textures, and works out where the light is. */
  async prepare(): Promise<void> {
    const { holdings, threads } = this;
    await this.texturesReady;
    const skyCells = await tabulateSky(this.lighting, this.features, holdings, threads);
    const emitters = await tabulateEmitters(this.address, this.parts, this.instances, holdings, threads);
    this.features = { ...this.features, sky: skyCells !== 0, emitters: emitters !== undefined };
    this.write({ skyCells, ...emitters, lightSampleCount: lightSampleCount(this.features) });
    this.setProgram(this.parts.finishes.length, { shade: missKernel(this.features) });
  }

  /** Adds `count` samples to every pixel, from number `first` on. */
  addSamples(first: number, count: number): Promise<void> {
    return runKernel(waveKernel(this.features), [this.address, first, count], this.tiles, this.threads);
  }

  /** Makes the threads pass over the tiles that they have not begun. */
  cancel(): void {
    this.write({ cancelled: 1 });
  }

  get sawSubject(): boolean {
    return heapView().getInt32(this.address + JobRecord.offsets.sawSubject, true) !== 0;
  }
}
