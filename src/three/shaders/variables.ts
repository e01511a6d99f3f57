/** Turns the values of three.js uniforms into the variables of a `Shaders`. */
import type { Texture } from 'three';
import type { ShaderVariable } from '../../index.js';
import { environmentOf, generated } from '../materials/environments.js';
import { textureOf } from '../materials/textures.js';
import type { NodeCache } from '../node-cache.js';

/** What a shader's text declares, apart from what its preprocessor may leave out. */
export interface Declarations {
  /** The type of each uniform, and the length of an array if it is written as a number. */
  readonly uniforms: ReadonlyMap<string, { readonly type: string; readonly length: number }>;
  readonly attributes: ReadonlySet<string>;
}

function* declared(text: string, keywords: string): Generator<{ name: string; type: string; length: number }> {
  const statements = text.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '');
  const declaration = new RegExp(
    `\\b(?:${keywords})\\s+(?:(?:low|medium|high)p\\s+)?(\\w+)(\\s*\\[[^\\]]*\\])?([^;(){}]+);`,
    'g',
  );
  for (const [, type, size, names] of statements.matchAll(declaration)) {
    for (const [, name, own] of names.matchAll(/(\w+)\s*(\[[^\]]*\])?/g)) {
      const brackets = own ?? size;
      yield { name, type, length: brackets ? Number(brackets.replace(/[[\]]/g, '')) || Infinity : 1 };
    }
  }
}

export function declarationsOf(vertex: string, fragment: string): Declarations {
  return {
    uniforms: new Map(Array.from(declared(`${vertex}\n${fragment}`, 'uniform'), (uniform) => [uniform.name, uniform])),
    attributes: new Set(Array.from(declared(vertex, 'attribute|in'), ({ name }) => name)),
  };
}

/** How many numbers a vector or matrix type has. Infinity for a struct. */
function sizeOf(type: string): number {
  const [, kind, columns, rows = columns] = /^[iub]?(vec|mat)(\d)(?:x(\d))?$/.exec(type) ?? [];
  if (!kind) return /^(?:float|u?int|bool)$/.test(type) ? 1 : Infinity;
  return Number(columns) * (kind === 'mat' ? Number(rows) : 1);
}

function numbersOf(value: unknown): number[] | undefined {
  if (typeof value !== 'object' || !value)
    return ['number', 'boolean', 'string'].includes(typeof value) ? [Number(value)] : undefined;
  if ('isTexture' in value) return undefined;
  if ('toArray' in value) return (value as { toArray(): number[] }).toArray();
  if (ArrayBuffer.isView(value)) return Array.from(value as Float32Array);
  if (!Array.isArray(value))
    return 'x' in value ? Object.values(value).filter((part) => typeof part === 'number') : undefined;
  const items = value.map(numbersOf);
  return items.every((item) => item !== undefined) ? items.flat() : undefined;
}

/** WebGL takes any float, and ninua only those that are finite. */
const bounded = (value: number): number => Math.min(Math.max(value || 0, -3e38), 3e38);

export function variablesOf(
  values: Record<string, unknown>,
  { uniforms }: Declarations,
  resources: NodeCache,
): Record<string, ShaderVariable> {
  const variables: Record<string, ShaderVariable> = {};
  const add = (name: string, value: unknown, type: string, length: number): void => {
    if (value === null || value === undefined) return;
    const numbers = numbersOf(value);
    if (numbers) {
      // WebGL ignores what a uniform has no room for.
      if (numbers.length > 0) variables[name] = numbers.slice(0, sizeOf(type) * length).map(bounded);
    } else if ((value as Texture).isTexture) {
      const isCube = type === 'samplerCube' || 'isCubeTexture' in (value as Texture) || generated.has(value as Texture);
      const node = isCube
        ? environmentOf(resources, value as Texture)
        : textureOf(resources, value as Texture, 'shader');
      if (node) variables[name] = node;
    } else if (Array.isArray(value))
      for (const [index, item] of value.entries()) add(`${name}[${index}]`, item, type, 1);
    else for (const [member, item] of Object.entries(value)) add(`${name}.${member}`, item, '', Infinity);
  };
  for (const [name, { type, length }] of uniforms) add(name, values[name], type, length);
  return variables;
}
