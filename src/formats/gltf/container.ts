import type { Budget } from '../../budget.js';
import { dataViewOf, hasSignature } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import { invalidFile, quoted } from '../load-context.js';
import { type Json, parseJson } from './json.js';

const [HEADER_BYTES, CHUNK_HEADER_BYTES] = [12, 8];
const [JSON_CHUNK, BINARY_CHUNK] = [0x4e4f534a, 0x004e4942];

export interface Container {
  readonly json: Json;
  /** A GLB's own buffer. */
  readonly binary: Uint8Array | undefined;
}

function parseGltf(bytes: Uint8Array, budget: Budget): Json {
  const json = parseJson(bytes, budget, 'glTF');
  checkVersion(json);
  return json;
}

const unsupportedVersion = (version: string): NinuaError =>
  new NinuaError('UNSUPPORTED', `glTF ${version.slice(0, 20)} is not supported, only 2.0`);

function checkVersion(json: Json): void {
  const asset = json.get('asset');
  // In glTF 1.0 the asset and its version may be left out, and lists are objects.
  if (!asset.get('version').exists && json.get('meshes').isObject && json.get('accessors').isObject)
    throw unsupportedVersion('1.0');
  if (!asset.exists) throw new NinuaError('UNKNOWN_FORMAT', 'it is JSON, but not glTF: it has no "asset"');
  const version = asset.get('version').version();
  if (!/^2\./.test(version)) throw unsupportedVersion(version);
  const needed = asset.get('minVersion').version('2.0');
  if (Number.parseFloat(needed) > 2)
    throw new NinuaError('UNSUPPORTED', `its minVersion is ${quoted(needed)}, and only glTF 2.0 is supported`);
}

export function openContainer(bytes: Uint8Array, budget: Budget): Container {
  const isBinary = hasSignature(bytes, 'glTF'.slice(0, bytes.length));
  if (!isBinary) return { json: parseGltf(bytes, budget), binary: undefined };
  if (bytes.length < HEADER_BYTES)
    throw invalidFile(`the file is truncated: ${bytes.length} bytes is less than a GLB header`);
  const view = dataViewOf(bytes);
  const [version, length] = [view.getUint32(4, true), view.getUint32(8, true)];
  if (version !== 2) throw unsupportedVersion(`${version}.0`);
  if (length > bytes.length)
    throw invalidFile(`the file is truncated: its header promises ${length} bytes, but it has ${bytes.length}`);

  const chunks = new Map<number, Uint8Array>();
  for (let at = HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length; ) {
    const [type, start] = [view.getUint32(at + 4, true), at + CHUNK_HEADER_BYTES];
    const end = start + view.getUint32(at, true);
    if (end > bytes.length)
      throw invalidFile(`the file is truncated: the chunk at byte ${at} ends at byte ${end}, past the end`);
    if ((type === JSON_CHUNK || type === BINARY_CHUNK) && !chunks.has(type))
      chunks.set(type, bytes.subarray(start, end));
    at = end;
  }
  const json = chunks.get(JSON_CHUNK);
  if (!json) throw invalidFile('the GLB has no JSON chunk');
  return { json: parseGltf(json, budget), binary: chunks.get(BINARY_CHUNK) };
}
