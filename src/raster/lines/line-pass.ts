/**
 * Draws the lines of the drawing, edges and hidden-line styles over the finished picture. This folder is imported only
 * when a mesh has one of those styles.
 */
import type { Plane } from '../../frame/clip-planes.js';
import type { RenderSettings } from '../../frame/picture-options.js';
import { clamp, pow } from '../../math/elementary.js';
import { determinant, fromColumns, type Matrix4 } from '../../math/matrix.js';
import { vector3 } from '../../math/vector.js';
import { InstanceRecord, PRIMITIVE_KINDS, SubmeshFlag } from '../../prepare/records.js';
import type { PreparedMesh } from '../../prepare/submesh-table.js';
import { heapArray } from '../../runtime/heap.js';
import type { FrameLighting } from '../passes/frame-lighting.js';
import type { Rasterizer } from '../rasterizer.js';
import { depthAt } from '../viewport.js';
import { findLines } from './find-lines.js';
import { Ink } from './ink.js';
import { LineSamples, type Occluder, piecesOf } from './line-samples.js';
import { ScreenSpace } from './screen-space.js';

/** Lines are hidden and drawn in batches of about this many pieces, which bounds the memory. */
const BATCH = 1 << 21;
/** The width of a hidden edge, as a share of a visible one's. */
const HIDDEN_WIDTH = 2 / 3;

interface PlacedMesh {
  readonly submeshes: PreparedMesh['submeshes'];
  readonly fromEye: Matrix4;
}

/** The triangle meshes of the frame, read from its pinned tables. */
function placedMeshes({ tables, tableFields: { instances = 0, hidden }, camera }: Rasterizer): PlacedMesh[] {
  return tables.meshes.flatMap((mesh, entry) => {
    const [first, instance] = [mesh?.submeshes[0], tables.instances.firsts[entry]];
    if (!mesh || !first || PRIMITIVE_KINDS[first.record.kind].mode !== 'triangles') return [];
    if (hidden && heapArray(Uint8Array, hidden + instance, 1)[0]) return [];
    const address = instances + instance * InstanceRecord.size;
    const axes = heapArray(Float32Array, address + InstanceRecord.offsets.axes, 12);
    const translation = heapArray(Float64Array, address + InstanceRecord.offsets.translation, 3);
    const [x, y, z] = [0, 4, 8].map((start) => vector3((axis) => axes[start + axis]));
    const origin = vector3((axis) => translation[axis] - camera.eye[axis]);
    return { submeshes: mesh.submeshes, fromEye: fromColumns(x, y, z, origin) };
  });
}

function project(space: ScreenSpace, { submeshes: [{ record, vertexCount = 0 }], fromEye }: PlacedMesh): Float64Array {
  return space.project(heapArray(Float32Array, record.positions ?? 0, vertexCount * 3), fromEye);
}

function occludersOf(space: ScreenSpace, { submeshes, fromEye }: PlacedMesh, points: Float64Array): Occluder[] {
  return submeshes.flatMap(({ record, material, opacity = 0 }) => {
    const { flags, indices, firstCorner = 0, primitives: triangles } = record;
    if (!(flags & SubmeshFlag.inPicture) || flags & SubmeshFlag.vertexShaded || opacity === 0) return [];
    // The screen's y runs down, so back faces have a positive area.
    const backFaces = Math.sign(determinant(fromEye)) * (flags & SubmeshFlag.backSide ? -1 : 1);
    return {
      points,
      indices: indices ? heapArray(Uint32Array, indices, firstCorner + triangles * 3) : undefined,
      firstCorner,
      triangles,
      culled: flags & SubmeshFlag.doubleSided ? 0 : backFaces,
      transparency: Math.round(255 * (1 - opacity)),
      region: space.region(material.variant.clippings),
    };
  });
}

/** The share of a line that fog leaves at a distance. */
function fogVisibility({ fog: { offset = 0, scale = 0 }, features }: FrameLighting, distance: number): number {
  const amount = offset - distance * scale;
  return clamp(features.fog === 'linear' ? amount : pow(2, amount), 0, 1);
}

export function drawLinePass(rasterizer: Rasterizer, lighting: FrameLighting, settings: RenderSettings): Ink {
  const { camera: view, budget } = rasterizer;
  const { lineWidth, hiddenEdges } = settings;
  const [space, meshes, ink] = [new ScreenSpace(view), placedMeshes(rasterizer), new Ink(view, settings.samples > 1)];
  const margin = lineWidth / 2 + 1;
  const frustum: Plane[] = [
    space.near,
    [1, 0, 0, margin],
    [-1, 0, 0, view.width + margin],
    [0, 1, 0, margin],
    [0, -1, 0, view.height + margin],
  ];
  // Batches need room of their own for vertices, as they are drawn in the middle of a mesh.
  const batchSpace = new ScreenSpace(view);
  let [lines, count]: [number[], number] = [[], 0];

  const drawBatch = (current: PlacedMesh, points: Float64Array): void => {
    budget?.spend('pixels of lines', count * Math.ceil(lineWidth / 2));
    budget?.spend('triangles behind lines', rasterizer.tables.instances.primitives);
    const samples = new LineSamples(space, lines, count, budget);
    for (const mesh of meshes)
      for (const occluder of occludersOf(space, mesh, mesh === current ? points : project(batchSpace, mesh)))
        samples.hideBehind(occluder);

    const isFoggy = lighting.features.fog !== 'none';
    for (let at = 0, first = 0; at < lines.length; at += 6) {
      const pieces = piecesOf(lines, at);
      const along = (part: number, piece: number): number =>
        lines[at + part] + ((lines[at + 3 + part] - lines[at + part]) * piece) / pieces;
      for (let start = 0, end = 1; start < pieces; start = end++) {
        const shown = samples.visibility[first + start];
        while (!isFoggy && end < pieces && samples.visibility[first + end] === shown) end++;
        if (shown === 0 && !hiddenEdges) continue;
        const strength = (shown || 255) * (isFoggy ? fogVisibility(lighting, depthAt(view, along(2, start))) : 1);
        const width = shown ? lineWidth : lineWidth * HIDDEN_WIDTH;
        ink.line(along(0, start), along(1, start), along(0, end), along(1, end), width, strength, shown === 0);
      }
      first += pieces;
    }
    [lines, count] = [[], 0];
  };

  const lined = meshes.filter(({ submeshes }) => submeshes[0].edges);
  for (const mesh of lined) {
    const [{ edges, material }] = mesh.submeshes;
    if (!edges) continue;
    budget?.spend('triangles behind lines', edges.corners.length / 3);
    const points = project(space, mesh);
    findLines(space, points, edges, material.variant.clippings, frustum, (ends) => {
      lines.push(ends[0], ends[1], ends[2], ends[4], ends[5], ends[6]);
      count += piecesOf(lines, lines.length - 6);
      if (count >= BATCH) drawBatch(mesh, points);
    });
    if (count > 0 && mesh === lined.at(-1)) drawBatch(mesh, points);
  }
  return ink;
}
