/** Sorts a mesh's triangles by material, and gives their corners the colours and UVs of their properties. */
import type { MaterialOptions } from '../../scene/nodes/materials/material.js';
import type { LoadContext } from '../load-context.js';
import { WHITE } from '../materials.js';
import { type Channel, MISSING, type RawMesh } from '../mesh/raw-mesh.js';
import { addRun, type Runs } from '../mesh/shape.js';
import { valueList } from '../number-list.js';
import type { XmlElement } from '../xml/xml.js';
import { bakeLayers } from './layers.js';
import type { LayeredGroup, Properties, PropertyGroup } from './properties.js';
import { NOT_PRINTED, type Triangles } from './triangles.js';

/** A material's settings, or the number of a filament, where 0 is that of the object. */
export type Look = MaterialOptions | number;

/** Entries of the groups in use, in one list. Each is copied when a corner first names it. */
class ChannelBuilder {
  private readonly values = valueList();
  private readonly places = new Map<ArrayLike<number>, Map<number, number>>();
  private indices: Uint32Array | undefined;

  constructor(
    private readonly corners: number,
    private readonly size: number,
    private readonly stride: number,
  ) {}

  set(corner: number, source: Float32Array, entry: number): void {
    const places = this.places.get(source) ?? new Map<number, number>();
    let place = places.get(entry);
    if (place === undefined) {
      place = this.values.length / this.size;
      this.places.set(source, places.set(entry, place));
      for (let at = 0; at < this.size; at++) this.values.push(source[entry * this.stride + at] ?? 0);
    }
    this.indices ??= new Uint32Array(this.corners).fill(MISSING);
    this.indices[corner] = place;
  }

  get channel(): Channel | undefined {
    return this.indices && { values: this.values.values, size: this.size, indices: this.indices };
  }
}

/** A lone material's alpha is for show. Some programs leave it at 0. */
function solidLook(group: PropertyGroup & { values: Float32Array }, index: number): MaterialOptions {
  const [r, g, b, alpha] = group.values.subarray(index * 4, index * 4 + 4);
  return { baseColor: [r, g, b, alpha || 1], ...group.lookOf(index) };
}

export class Surfaces {
  /** By the identifiers in `runs`. */
  readonly looks = new Map<string, Look>();
  readonly runs: Runs = new Map();
  readonly raw: RawMesh;
  private readonly colors: ChannelBuilder;
  private readonly uvs: ChannelBuilder;
  /** The triangles with layers to blend, and their corners' entries, by their material's identifier. */
  private readonly layered = new Map<string, { group: LayeredGroup; triangles: number[]; entries: number[] }>();

  constructor(
    mesh: Triangles,
    object: XmlElement,
    private readonly properties: Properties,
    private readonly context: LoadContext,
  ) {
    const { positions, corners, pid, p1, p2, p3, filaments } = mesh;
    this.colors = new ChannelBuilder(corners.length, 3, 4);
    this.uvs = new ChannelBuilder(corners.length, 2, 2);
    const [objectPid, objectIndex] = [Number(object.attributes.pid), Number(object.attributes.pindex ?? 0)];
    const isUniform =
      !pid && !p1 && !filaments && !(objectPid >= 0 && properties.group(objectPid)?.kind !== 'material');
    const entries = [0, 0, 0];
    let [start, current]: [number, string | undefined] = [0, undefined];
    for (let triangle = 0; triangle < (isUniform ? 1 : corners.length / 3); triangle++) {
      const hasOwn = (p1?.[triangle] ?? -1) >= 0;
      const id = pid && pid[triangle] >= 0 ? pid[triangle] : objectPid;
      entries[0] = hasOwn && p1 ? p1[triangle] : id === objectPid ? objectIndex : 0;
      entries[1] = p2 && p2[triangle] >= 0 ? p2[triangle] : entries[0];
      entries[2] = p3 && p3[triangle] >= 0 ? p3[triangle] : entries[0];
      const filament = filaments?.[triangle] ?? 0;
      const identifier =
        filament === NOT_PRINTED
          ? undefined
          : (filament === 0 && id >= 0 && this.applyProperties(triangle, id, entries)) ||
            this.known(`filament ${filament}`, () => filament);
      if (identifier === current) continue;
      if (current !== undefined) addRun(this.runs, current, start, triangle * 3);
      [start, current] = [triangle * 3, identifier];
    }
    if (current !== undefined) addRun(this.runs, current, start, corners.length);
    this.bake();
    this.raw = { mode: 'triangles', positions, corners, colors: this.colors.channel, uvs: this.uvs.channel };
  }

  private known(identifier: string, lookOf: () => Look): string {
    if (!this.looks.has(identifier)) this.looks.set(identifier, lookOf());
    return identifier;
  }

  /** Returns the identifier of the triangle's material, unless the file lacks its properties. */
  private applyProperties(triangle: number, id: number, entries: readonly number[]): string | undefined {
    const group = this.properties.group(id);
    if (!group) return undefined;
    if (!entries.every((entry) => entry < group.count && Number.isInteger(entry) && entry >= 0)) {
      this.context.warn(`some triangles have no colour: property group ${id} has only ${group.count} entries`);
      return undefined;
    }
    const [first] = entries;
    if (group.kind === 'material') return this.known(`${id} ${first}`, () => solidLook(group, first));
    // Any material is in the bottom layer, and one opaque texture over the rest hides them.
    const layers = group.kind === 'layers' ? group.layers : [{ group, multiplies: false }];
    const entryIn = (layer: number, corner: number): number =>
      group.kind === 'layers' ? group.indices[entries[corner] * layers.length + layer] : entries[corner];
    const { group: top, multiplies } = layers[layers.length - 1];
    const hidesRest =
      top.kind === 'texture' &&
      top.texture &&
      !multiplies &&
      !top.endsAt.includes(true) &&
      !this.properties.textures.hasAlpha(top.texture);
    if (group.kind === 'layers' && !hidesRest) {
      const identifier = `${id} ${layers[0].group.kind === 'material' ? entryIn(0, 0) : ''}`;
      const batch = this.layered.get(identifier) ?? { group, triangles: [], entries: [] };
      this.layered.set(identifier, batch);
      batch.triangles.push(triangle);
      batch.entries.push(...entries);
      return identifier;
    }
    const channel = top.kind === 'texture' ? this.uvs : this.colors;
    for (let corner = 0; corner < 3; corner++)
      channel.set(triangle * 3 + corner, top.values, entryIn(layers.length - 1, corner));
    if (top.kind === 'texture' && !top.texture) return undefined;
    const map = top.kind === 'texture' ? top.texture : null;
    return this.known(`${id}`, () => ({
      ...top.lookOf(first),
      baseColor: WHITE,
      baseColorMap: map,
      alphaMode: 'opaque',
    }));
  }

  private bake(): void {
    for (const [identifier, { group, triangles, entries }] of this.layered) {
      const { uvs, maps } = bakeLayers(group, entries, this.context);
      for (let corner = 0; corner < entries.length; corner++)
        this.uvs.set(triangles[Math.floor(corner / 3)] * 3 + (corner % 3), uvs, corner);
      this.looks.set(identifier, { ...group.lookOf(entries[0]), baseColor: WHITE, ...maps });
    }
  }
}
