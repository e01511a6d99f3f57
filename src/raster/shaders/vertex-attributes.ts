/** Reads a vertex shader's attributes for four lanes. */

import type { Cell } from '../../glsl/lowering/cells.js';
import { constructorOf } from '../../glsl/operations/constructors.js';
import { ONE, ZERO } from '../../glsl/operations/floats.js';
import { and, select } from '../../glsl/operations/logic.js';
import type { Variable } from '../../glsl/semantics/tree.js';
import { FLOAT, UINT } from '../../glsl/semantics/types.js';
import type { Shader } from '../../glsl/shader.js';
import { gatherVec4, type I32, I32x4, LANES, type Pointer, pointer, type ViewOf } from '../../kernel/index.js';
import { type InstanceRecord, type StreamRecord, SubmeshFlag, type SubmeshRecord } from '../../prepare/records.js';
import type { ShaderView } from './records.js';
import type { BoundProgram } from './shader-kernel.js';

type SubmeshView = ViewOf<typeof SubmeshRecord>;

/** One lane's vertex. */
interface Vertex {
  readonly submesh: SubmeshView;
  readonly instance: ViewOf<typeof InstanceRecord>;
  readonly number: I32;
}

/** Reads `count` numbers from each lane's own place. */
function cellsAt(places: readonly Pointer[], count: number): Cell[] {
  const vectors = Array.from({ length: Math.ceil(count / 4) }, (_, vector) =>
    gatherVec4(places.map((place) => place.plus(vector * 16))),
  );
  return vectors.flatMap(({ parts }) => parts).slice(0, count);
}

/** The mesh's own arrays. One that it lacks reads as zeros, or as white. */
function meshAttribute(name: string, vertices: readonly Vertex[]): Cell[] {
  const where = (test: (submesh: SubmeshView) => I32): Cell =>
    LANES.reduce((lanes, lane) => lanes.withLane(lane, test(vertices[lane].submesh)), I32x4.of(0)).ne(0);
  const read = (count: number, at: (vertex: Vertex) => I32): Cell[] => cellsAt(vertices.map(at).map(pointer), count);
  const stream = (count: number, pick: (submesh: SubmeshView) => ViewOf<typeof StreamRecord>): Cell[] =>
    read(count, ({ submesh, number }) =>
      pick(submesh)
        .address.get()
        .add(number.mul(pick(submesh).stride.get())),
    );
  const packed = (pick: (submesh: SubmeshView) => I32): Cell[] =>
    read(3, ({ submesh, number }) => pick(submesh).add(number.mul(12)));
  switch (name) {
    case 'position':
      return packed((submesh) => submesh.positions.get());
    case 'normal': {
      const present = where((submesh) => submesh.normals.get());
      return packed((submesh) => submesh.normals.get().select(submesh.normals.get(), submesh.positions.get())).map(
        (cell) => and(present, cell),
      );
    }
    case 'tangent': {
      // Those generated for a normal map belong to corners.
      const isOwn = (submesh: SubmeshView): I32 => submesh.flags.get().and(SubmeshFlag.cornerTangents).not();
      const own = where(isOwn);
      const tangents = read(4, ({ submesh, number }) =>
        submesh.tangents.address.get().add(number.mul(submesh.tangents.stride.get()).mul(isOwn(submesh))),
      );
      return tangents.map((cell) => and(own, cell));
    }
    case 'uv':
    case 'uv1':
      return stream(2, (submesh) => submesh.uvs.at(name === 'uv' ? 0 : 1));
    case 'instanceColor':
      return read(3, ({ instance }) => instance.color.place.address);
    case 'color': {
      const [red, green, blue, alpha] = stream(4, (submesh) => submesh.colors);
      return [
        red,
        green,
        blue,
        select(
          where((submesh) => submesh.colors.stride.get().eq(16)),
          alpha,
          ONE,
        ),
      ];
    }
    default:
      return [];
  }
}

/** As in WebGL, components that the array lacks are those of (0, 0, 0, 1). */
export function attribute(
  variable: Variable,
  bound: BoundProgram,
  shaders: ShaderView,
  vertices: readonly Vertex[],
): Cell[] {
  const { name, type } = variable;
  const array = bound.attributes.find((candidate) => candidate.name === name);
  const placeOf = ({ number }: Vertex): Pointer =>
    shaders.cells
      .at(array?.cell ?? 0)
      .target()
      .plus(number.mul((array?.components ?? 0) * 4));
  const cells = array ? cellsAt(vertices.map(placeOf), array.components) : meshAttribute(name, vertices);
  const given = Array.from({ length: type.size }, (_, index) =>
    cells[index] && array?.type === 'uint32' ? UINT : FLOAT,
  );
  const padded = given.map((_, index) => [cells[index] ?? (index === 3 ? ONE : ZERO)]);
  return [...constructorOf((bound.program.vertex as Shader).root.at, type, given).apply(padded)];
}
