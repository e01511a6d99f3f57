import { sinCos, tan } from '../../math/elementary.js';
import { fromColumns, IDENTITY, type Matrix4, multiply } from '../../math/matrix.js';
import { add, cross, dot, length, normalize, scale, subtract, type Vector3, vector3 } from '../../math/vector.js';
import type { XmlElement } from '../xml/xml.js';
import { conversion, spaceOf } from './spaces.js';

const vectorAt = (numbers: ArrayLike<number>, start: number): Vector3 => vector3((axis) => numbers[start + axis]);

/** The matrix that takes each axis where `move` takes it. */
function linearMap(move: (axis: Vector3) => Vector3): Matrix4 {
  return fromColumns(move([1, 0, 0]), move([0, 1, 0]), move([0, 0, 1]));
}

/** COLLADA writes matrices row by row. */
export function matrixOf(entry: (index: number) => number): Matrix4 {
  return IDENTITY.map((fixed, at) => (at % 4 === 3 ? fixed : entry((at % 4) * 4 + (at >> 2))));
}

function rotation(numbers: Float64Array): Matrix4 {
  const [axis, [sin, cos]] = [normalize(vectorAt(numbers, 0)), sinCos(numbers[3])];
  if (length(axis) === 0) return IDENTITY;
  // Rodrigues' formula.
  return linearMap((v) => add(add(scale(v, cos), scale(cross(axis, v), sin)), scale(axis, dot(axis, v) * (1 - cos))));
}

function lookAt(numbers: Float64Array): Matrix4 {
  const eye = vectorAt(numbers, 0);
  const back = normalize(subtract(eye, vectorAt(numbers, 3)));
  const right = normalize(cross(vectorAt(numbers, 6), back));
  return fromColumns(right, cross(back, right), back, eye);
}

/** As in RenderMan: points slide along the second axis by as much as turns the first through the angle. */
function skew(numbers: Float64Array): Matrix4 {
  const [turned, along] = [vectorAt(numbers, 1), normalize(vectorAt(numbers, 4))];
  const across = subtract(turned, scale(along, dot(turned, along)));
  if (length(across) === 0) return IDENTITY;
  const [before, step] = [dot(turned, along) / length(across), tan(numbers[0])];
  const slope = (before + step) / (1 - before * step) - before;
  return linearMap((v) => add(v, scale(along, slope * dot(v, normalize(across)))));
}

const TRANSFORMS = new Map<string, [numbers: number, make: (numbers: Float64Array) => Matrix4]>([
  ['matrix', [16, (numbers) => matrixOf((index) => numbers[index])]],
  ['translate', [3, (numbers) => [...IDENTITY.slice(0, 12), ...vectorAt(numbers, 0), 1]]],
  ['scale', [3, (numbers) => linearMap((v) => vector3((axis) => v[axis] * numbers[axis]))]],
  ['rotate', [4, rotation]],
  ['lookat', [9, lookAt]],
  ['skew', [7, skew]],
]);

/** Beyond this, the square of a length overflows. */
export const isSane = (matrix: Matrix4): boolean => matrix.every((entry) => Math.abs(entry) < 1e100);

export const isTransform = ({ tag }: XmlElement): boolean => TRANSFORMS.has(tag);

/** A transform's numbers as they are written. */
export const statedNumbers = (transform: XmlElement): Float64Array =>
  transform.numbers(TRANSFORMS.get(transform.tag)?.[0]);

/** From a node's space to that of the element that holds it. `numbersOf` may give those of some moment in a clip. */
export function localMatrix(node: XmlElement, numbersOf = statedNumbers): Matrix4 {
  let matrix = conversion(spaceOf(node), spaceOf(node.parent));
  for (const child of node.children) {
    const transform = TRANSFORMS.get(child.tag);
    if (!transform) continue;
    matrix = multiply(matrix, transform[1](numbersOf(child)));
    if (!isSane(matrix)) throw child.error('is not a finite transform');
  }
  return matrix;
}

/** The flag that Maya's and 3ds Max's exporters hide a node with. */
export const visibilityOf = (node: XmlElement): XmlElement | undefined =>
  node.all('extra').flatMap((extra) => extra.all('technique').flatMap((technique) => technique.all('visibility')))[0];

const worldMatrices = new WeakMap<XmlElement, Matrix4>();

/** From a node's space to that of the scene or library that it is written in. */
export function worldMatrix(node: XmlElement): Matrix4 {
  const chain: XmlElement[] = [];
  let at: XmlElement | undefined = node;
  for (; at?.tag === 'node' && !worldMatrices.has(at); at = at.parent) chain.push(at);
  let matrix = (at && worldMatrices.get(at)) ?? IDENTITY;
  for (const link of chain.reverse()) {
    matrix = multiply(matrix, localMatrix(link));
    worldMatrices.set(link, matrix);
  }
  return matrix;
}
