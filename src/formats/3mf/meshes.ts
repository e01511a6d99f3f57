/** The meshes of objects. Each is assembled once, and shares its arrays among all its colours and places. */
import type { Material } from '../../scene/nodes/materials/material.js';
import type { Node } from '../../scene/nodes/node.js';
import type { LoadContext } from '../load-context.js';
import { defaultMaterial } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { createMesh, type Shape, ShapeCutter } from '../mesh/shape.js';
import type { XmlElement } from '../xml/xml.js';
import { latticeOf } from './beam-lattice.js';
import type { ModelPart } from './model-part.js';
import { painted } from './paint.js';
import { colorFromHex, Properties } from './properties.js';
import type { ObjectSettings } from './slicer-project.js';
import { type Look, Surfaces } from './surfaces.js';
import { NOT_PRINTED, positionsOf, type Triangles, vertexNumbers } from './triangles.js';

/** For the filaments after the first in a project that was saved without its colours. */
const SPARE_COLORS = ['#E8772E', '#3B7DD8', '#4CAF50', '#D93A3A', '#F2C230', '#8E5BC9', '#333333', '#FFFFFF'];

type Piece = { shape: Shape; looks: ReadonlyMap<string, Look> };

export class Meshes {
  private readonly pieces = new Map<XmlElement, Piece[]>();
  private readonly properties = new Map<ModelPart, Properties>();
  private readonly materials = new Map<string, Material>();

  constructor(
    private readonly filamentColors: readonly string[],
    private readonly context: LoadContext,
  ) {}

  /** Adds the triangles and the lattice of `mesh`. `filament` is for those that have no other colour. */
  async place(
    parent: Node,
    name: string,
    mesh: XmlElement,
    part: ModelPart,
    filament: number,
    volumes: ObjectSettings['volumes'],
  ): Promise<void> {
    const pieces = this.pieces.get(mesh) ?? (await this.assemble(mesh, part, volumes));
    this.pieces.set(mesh, pieces);
    for (const { shape, looks } of pieces) {
      createMesh(parent, name, shape, (use) => {
        const look = looks.get(use.identifier) as Look;
        const number = typeof look === 'number' ? look || filament || 1 : 0;
        // A baked atlas belongs to one mesh, though its identifier is its property group's.
        const key = `${use.identifier} ${number || part.path} ${use.culled}`;
        const options = typeof look === 'number' ? this.filamentLook(number) : look;
        const known = this.materials.get(key);
        if (known && known.baseColorMap === (options.baseColorMap ?? null)) return known;
        const material = defaultMaterial(this.context.staging, { ...use, colored: false }, options);
        this.materials.set(key, material);
        return material;
      });
    }
  }

  private filamentLook(number: number): Exclude<Look, number> {
    const spare = number > 1 ? SPARE_COLORS[(number - 2) % SPARE_COLORS.length] : undefined;
    // Slicers show a filament that the printer does not have as the first.
    const color = colorFromHex(this.filamentColors[number - 1] ?? this.filamentColors[0] ?? spare);
    return color ? { name: `Filament ${number}`, baseColor: [color[0], color[1], color[2]] } : {};
  }

  private async assemble(mesh: XmlElement, part: ModelPart, volumes: ObjectSettings['volumes']): Promise<Piece[]> {
    const { context } = this;
    const properties = this.properties.get(part) ?? new Properties(part, context);
    if (!this.properties.has(part)) await properties.loadTextures();
    this.properties.set(part, properties);
    const [positions, lattice] = [positionsOf(mesh, part), mesh.child('beamlattice')];
    const pieces: Piece[] = [];
    for (const triangles of [
      this.trianglesOf(mesh, positions, part, volumes),
      lattice && latticeOf(lattice, positions, part, context),
    ]) {
      if (!triangles?.corners.length) continue;
      const { raw, runs, looks } = new Surfaces(triangles, mesh.parent as XmlElement, properties, context);
      if (runs.size === 0) continue;
      pieces.push({
        shape: new ShapeCutter(await assemble(raw, context.budget), 'triangles', context.staging).cut(runs),
        looks,
      });
    }
    return pieces;
  }

  private trianglesOf(
    mesh: XmlElement,
    positions: Float64Array,
    part: ModelPart,
    volumes: ObjectSettings['volumes'],
  ): Triangles | undefined {
    const list = mesh.child('triangles');
    const rows = part.rowsOf(list);
    if (!list || !rows) return undefined;
    const special = volumes.filter(({ filament, role }) => filament > 0 || role !== 'solid');
    const filaments = special.length > 0 ? new Int32Array(rows.count) : undefined;
    for (const { first, last, filament, role } of special) {
      this.context.budget.spend('searched elements', Math.max(0, Math.min(last, rows.count) - first));
      filaments?.fill(role === 'solid' ? filament : NOT_PRINTED, first, last + 1);
    }
    const [pid, p1, p2, p3] = ['pid', 'p1', 'p2', 'p3'].map((name) => rows.numbers(name));
    const triangles = { positions, corners: vertexNumbers(list, rows, positions), pid, p1, p2, p3, filaments };
    const trees = rows.texts('paint_color') ?? rows.texts('mmu_segmentation');
    return trees ? painted(triangles, trees, this.context.budget) : triangles;
  }
}
