/** STEP and IGES, the exchange formats of CAD programs: exact surfaces, in a tree of named and coloured parts. */
import { hasSignature } from '../../bytes.js';
import { checkLimit } from '../../limits.js';
import { mix } from '../../math/weld.js';
import { DataArray } from '../../scene/nodes/data-array.js';
import { Group } from '../../scene/nodes/group.js';
import type { Node } from '../../scene/nodes/node.js';
import type { Reader } from '../formats.js';
import { invalidFile, type LoadContext, quoted } from '../load-context.js';
import { colorOf, defaultMaterial, oncePerUse } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { addRun, createMesh, originsOf, type Runs, type Shape, ShapeCutter } from '../mesh/shape.js';
import { utf8Of } from '../text-encoding.js';
import { checkText } from './check-text.js';
import { motionBetween } from './congruence.js';
import { faceEdgesOf } from './face-edges.js';
import { statedUnit } from './stated-unit.js';
import { surveyIges, surveyStep } from './survey.js';
import { type Assembly, type Solid, tessellate } from './tessellate.js';

/** Parts that differ only in their sizes have the same triangles, and each would be compared with all the others. */
const MOST_COMPARED = 8;

/** A material's identifier is its colour's numbers, or empty. */
function runsOf({ faces, color }: Solid): Runs {
  const runs: Runs = new Map();
  for (const face of faces) addRun(runs, String(face.color ?? color ?? ''), face.first * 3, (face.last + 1) * 3);
  return runs;
}

async function shapeOf(solid: Solid, runs: Runs, { budget, staging }: LoadContext): Promise<Shape> {
  const { positions, normals, indices } = solid;
  budget.spend('edges', indices.length);
  const edges = faceEdgesOf(solid);
  const raw = {
    mode: 'triangles',
    positions,
    corners: indices.slice(),
    normals: { values: normals, size: 3 },
  } as const;
  const vertices = await assemble(raw, budget);
  const shape = new ShapeCutter(vertices, 'triangles', staging).cut(runs);
  // Assembling and cutting renumber the vertices.
  const numbers = new Uint32Array(positions.length / 3);
  for (const [vertex, origin] of originsOf(shape, vertices).entries()) numbers[origin] = vertex;
  const values = edges.map((vertex) => numbers[vertex]);
  return { ...shape, options: { ...shape.options, edges: new DataArray(staging, { name: 'edges', values }) } };
}

class Solids {
  private readonly originals = new Map<string, { solid: Solid; shape: Shape }[]>();
  private readonly materialOf = oncePerUse((use) => {
    const color = use.identifier && { baseColor: colorOf(use.identifier.split(',').map(Number), 'linear') };
    return defaultMaterial(this.context.staging, use, color || {});
  });

  constructor(private readonly context: LoadContext) {}

  async place(parent: Node, solid: Solid): Promise<void> {
    const lost = solid.faces.filter(({ first, last }) => last < first).length;
    if (lost > 0)
      this.context.warn(`${lost} faces of ${quoted(solid.name)} are left out: they could not be tessellated`);
    const runs = runsOf(solid);
    if (runs.size === 0) return;
    const key = `${solid.name} ${solid.positions.length} ${solid.indices.reduce((hash, index) => mix(hash + index), 0)} ${[...runs]}`;
    const alike = this.originals.get(key) ?? [];
    for (const original of alike.slice(-MOST_COMPARED)) {
      const matrix = motionBetween(original.solid, solid);
      if (matrix)
        return void createMesh(
          new Group(parent, { name: solid.name, matrix }),
          solid.name,
          original.shape,
          this.materialOf,
        );
    }
    const shape = await shapeOf(solid, runs, this.context);
    alike.push({ solid, shape });
    this.originals.set(key, alike);
    createMesh(parent, solid.name, shape, this.materialOf);
  }
}

/** Open CASCADE's complaints, without their decoration. */
function complaintsIn(messages: readonly string[]): string[] {
  const complaints = messages.filter((message) => /\bERR\b|Error|Fail/.test(message));
  return complaints.map((message) =>
    message
      .replace(/^[*\s]*(?:ERR \w+ :)?\s*|[*\s]*$/g, '')
      .replace('Undefined Parsing: Line', 'line')
      .slice(0, 300),
  );
}

const readerOf =
  (method: 'ReadStepFile' | 'ReadIgesFile'): Reader =>
  async (bytes, root, context) => {
    const text = utf8Of(bytes);
    context.budget.earnUnpacked(text.length);
    const milliseconds = context.budget.affordable('milliseconds of tessellation');
    await (method === 'ReadStepFile' ? surveyStep : surveyIges)(text, context);
    checkText(text);
    await context.checkpoint({ stage: 'parse', done: 0, total: 1 });
    const {
      root: tree,
      solids,
      messages,
    } = await tessellate(
      hasSignature(text, [0xef, 0xbb, 0xbf]) ? text.subarray(3) : text,
      method,
      milliseconds,
      context,
    );
    const complaints = complaintsIn(messages);
    if (!tree)
      throw invalidFile(
        complaints[0] ?? `Open CASCADE finds no model in its ${bytes.length} bytes; it may be cut short`,
      );
    for (const complaint of complaints) context.warn(`some of it may be left out: ${complaint}`);
    if (solids.length === 0) context.warn('it has no surfaces, and curves and points are left out');
    const placer = new Solids(context);
    let done = 0;
    const build = async (assembly: Assembly, group: Group, depth: number): Promise<void> => {
      checkLimit('nesting', depth, 'the depth of its assemblies');
      for (const index of assembly.meshes) {
        await placer.place(group, solids[index]);
        await context.checkpoint({ stage: 'build', done: ++done, total: solids.length });
      }
      for (const child of assembly.children) await build(child, new Group(group, { name: child.name }), depth + 1);
    };
    await build(tree, root, 0);
    // Neither format says which way is up. Most CAD programs have Z.
    return { up: 'z', metresPerUnit: 0.001, statedUnit: statedUnit(text, method === 'ReadStepFile') };
  };

export const [readStep, readIges] = [readerOf('ReadStepFile'), readerOf('ReadIgesFile')];
