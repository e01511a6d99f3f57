/** The primitive elements of a `<mesh>`. */
import { CORNERS } from '../../scene/geometry/geometry.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import type { LoadContext } from '../load-context.js';
import { CHANNELS, type ChannelName, flipV, linearColors, type RawMesh } from '../mesh/raw-mesh.js';
import { addRun, type Runs } from '../mesh/shape.js';
import { eachStripTriangle, triangleCount } from '../mesh/triangulate.js';
import { indexList } from '../number-list.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { Pool, type Source, type Sources } from './sources.js';

export const MODES = new Map<string, PrimitiveMode>([
  ...['triangles', 'polylist', 'polygons', 'tristrips', 'trifans'].map((tag) => [tag, 'triangles'] as const),
  ...['lines', 'linestrips'].map((tag) => [tag, 'lines'] as const),
]);

interface Input {
  readonly pool: Pool;
  readonly source: Source;
  readonly offset: number;
}

/** Gathers the primitives of one mode into one mesh, with a run for each material symbol. */
export class Primitives {
  readonly runs: Runs = new Map();
  /** For each material symbol, the numbers of its UV sets. The first two became `uvs` and `uvs1`. */
  readonly uvSets = new Map<string, number[]>();
  readonly positions = new Pool(3);
  private readonly pools: Record<ChannelName, Pool> = {
    normals: new Pool(3),
    uvs: new Pool(2),
    uvs1: new Pool(2),
    colors: new Pool(4),
  };
  private readonly sizes = indexList();
  private readonly holes = new Map<number, number[]>();
  /** Corners so far, once polygons are triangles. */
  private length = 0;
  private inputs: Input[] = [];
  private stride = 1;

  /** `wantedSets` gives the UV sets that a material symbol's textures read, which come before the lowest. */
  constructor(
    readonly mode: PrimitiveMode,
    private readonly wantedSets: (symbol: string) => readonly number[],
    private readonly document: XmlDocument,
    private readonly sources: Sources,
    private readonly context: LoadContext,
  ) {}

  get mesh(): RawMesh {
    const corners = this.positions.indices.values;
    const [normals, uvs, uvs1, colors] = CHANNELS.map((name) => this.pools[name].channel(corners.length));
    for (const channel of [uvs, uvs1]) if (channel) flipV(channel.values);
    if (colors) linearColors(colors.values, 4);
    const polygons = this.mode === 'triangles' ? { sizes: this.sizes.values, holes: this.holes } : undefined;
    return { mode: this.mode, positions: this.positions.values.values, corners, polygons, normals, uvs, uvs1, colors };
  }

  add(element: XmlElement): void {
    const lists = element.children.filter(({ tag }) => tag === 'p' || tag === 'ph');
    if (lists.length === 0) return;
    this.useInputs(element);
    const start = this.length;
    const counts = element.child('vcount')?.numbers();
    for (const list of lists) {
      if (list.tag === 'ph') this.addWithHoles(list);
      else this.addList(element.tag, list, counts);
    }
    addRun(this.runs, element.attributes.material ?? '', start, this.length);
  }

  private useInputs(element: XmlElement): void {
    const inputs = element.all('input').flatMap((input) => {
      const offset = input.count('offset', 0);
      const shared = input.attributes.semantic === 'VERTEX' && this.document.need('vertices', input, 'source');
      return (shared ? shared.all('input') : [input]).map((each) => ({ each, offset, set: each.count('set', 0) }));
    });
    this.stride = inputs.reduce((most, { offset }) => Math.max(most, offset + 1), 1);
    const named = (semantic: string): typeof inputs =>
      inputs.filter(({ each }) => each.attributes.semantic === semantic);
    const symbol = element.attributes.material ?? '';
    const wanted = this.wantedSets(symbol);
    const rank = ({ set }: { set: number }): number => Number(!wanted.includes(set));
    const texcoords = named('TEXCOORD').sort((a, b) => rank(a) - rank(b) || a.set - b.set);
    // The two that are kept stay in the file's order.
    texcoords.unshift(...texcoords.splice(0, 2).sort((a, b) => a.set - b.set));
    const [uvs, uvs1] = texcoords;
    if (uvs1)
      this.uvSets.set(
        symbol,
        texcoords.map(({ set }) => set),
      );
    const { pools } = this;
    const choices = [
      [this.positions, named('POSITION')[0]],
      [pools.normals, named('NORMAL')[0]],
      [pools.uvs, uvs],
      [pools.uvs1, uvs1],
      [pools.colors, named('COLOR')[0]],
    ] as const;
    this.inputs = choices.flatMap(([pool, input]) => {
      const source = this.sources.of(input?.each);
      return source ? { pool, source, offset: input.offset } : [];
    });
    if (this.inputs[0]?.pool !== this.positions) throw element.error('has no source of positions');
  }

  /** How many corners a list of indices has, and what adds one of them to the mesh. */
  private open(list: XmlElement): { count: number; emit(corner: number): void } {
    const { inputs, stride, positions } = this;
    const indices = list.numbers();
    if (indices.length % stride !== 0)
      throw list.error(`has ${indices.length} indices, but its inputs take ${stride} to a corner`);
    const emit = (corner: number): void => {
      const number = positions.indices.length;
      for (const { pool, source, offset } of inputs) {
        const entry = indices[corner * stride + offset];
        if (pool.add(number, source, entry)) continue;
        if (pool === positions) throw list.error(`has the index ${entry}, but there are ${source.count} positions`);
        // Exporters write -1 for a corner that has none.
        if (entry !== -1) this.context.warn(list.describe('names normals, colours or UVs that the file does not have'));
      }
    };
    return { count: indices.length / stride, emit };
  }

  private endPolygon(size: number, holes = 0): void {
    this.sizes.push(size);
    this.length += triangleCount(size, holes) * 3;
  }

  private addList(kind: string, list: XmlElement, counts: Float64Array | undefined): void {
    const { count, emit } = this.open(list);
    const primitive = (...corners: number[]): void => {
      for (const corner of corners) emit(corner);
      if (corners.length === 3) this.endPolygon(3);
      else this.length += 2;
    };
    if (kind === 'tristrips') eachStripTriangle(0, count, primitive);
    else if (kind === 'trifans') for (let at = 2; at < count; at++) primitive(0, at - 1, at);
    else if (kind === 'linestrips') for (let at = 1; at < count; at++) primitive(at - 1, at);
    else if (kind === 'polygons' || (kind === 'polylist' && counts)) {
      let first = 0;
      for (const size of kind === 'polylist' && counts ? counts : [count]) {
        if (size >>> 0 !== size || first + size > count)
          throw list.error(`has ${count} corners, which does not fit its <vcount>`);
        if (size >= 3) {
          for (let at = first; at < first + size; at++) emit(at);
          this.endPolygon(size);
        }
        first += size;
      }
    } else {
      const size = CORNERS[this.mode];
      if (count % size !== 0) throw list.error(`has ${count} corners, but ${this.mode} take ${size} each`);
      for (let at = 0; at < count; at += size) {
        if (size === 3) primitive(at, at + 1, at + 2);
        else primitive(at, at + 1);
      }
    }
  }

  private addWithHoles(polygon: XmlElement): void {
    const [outline, ...holes] = [...polygon.all('p').slice(0, 1), ...polygon.all('h')].map((ring) => this.open(ring));
    if (this.mode !== 'triangles' || !outline || outline.count < 3) return;
    const starts: number[] = [];
    let size = 0;
    for (const { count, emit } of [outline, ...holes.filter((hole) => hole.count >= 3)]) {
      if (size > 0) starts.push(size);
      for (let at = 0; at < count; at++) emit(at);
      size += count;
    }
    if (starts.length > 0) this.holes.set(this.sizes.length, starts);
    this.endPolygon(size, starts.length);
  }
}
