import { hasSignature } from '../bytes.js';
import { NinuaError } from '../errors.js';
import type { Group } from '../scene/nodes/group.js';
import type { LoadContext } from './load-context.js';
import type { Model } from './model.js';
import { fitsBinaryStl, hasBinaryFacet, hasTextFacets } from './stl/structure.js';

export type UpAxis = 'x' | 'y' | 'z';

/** What a reader says of the nodes that it built. The loader turns and scales them to +Y up and metres. */
export interface FileSpace {
  readonly up: UpAxis;
  readonly metresPerUnit?: number;
  /** What the file offers to choose from. Without it, the cameras are those among the nodes. */
  readonly catalogue?: Pick<Model, 'scenes' | 'variants' | 'extensions' | 'cameras'>;
}

/** Builds a file's nodes under `root`. */
export type Reader = (bytes: Uint8Array, root: Group, context: LoadContext) => Promise<FileSpace>;

export interface ModelFormat {
  readonly name: string;
  /** In lower case, without the dot. */
  readonly extensions: readonly string[];
  /** `start` is the file's first few thousand bytes as text. */
  matches(start: string, bytes: Uint8Array): boolean;
  /** Imports the reader only when a file needs it. */
  reader(): Promise<Reader>;
}

export const FORMATS: readonly ModelFormat[] = [
  {
    name: 'gltf',
    extensions: ['glb', 'gltf'],
    matches: (start, bytes) => hasSignature(bytes, 'glTF') || /^\s*\{\s*"/.test(start),
    reader: async () => (await import('./gltf/read-gltf.js')).readGltf,
  },
  {
    name: 'ply',
    extensions: ['ply'],
    matches: (start) => /^\s*ply\s/i.test(start),
    reader: async () => (await import('./ply/read-ply.js')).readPly,
  },
  {
    name: 'collada',
    extensions: ['dae'],
    matches: (start) => /^\s*</.test(start) && /<(?:\w+:)?COLLADA[\s>]/.test(start),
    reader: async () => (await import('./collada/read-collada.js')).readCollada,
  },
  {
    name: 'collada',
    extensions: ['zae'],
    matches: (_, bytes) => hasSignature(bytes, [0x50, 0x4b, 3, 4]),
    reader: async () => (await import('./collada/read-zae.js')).readZae,
  },
  {
    name: 'stl',
    extensions: ['stl'],
    matches: (start, bytes) => fitsBinaryStl(bytes) || hasBinaryFacet(bytes) || hasTextFacets(start),
    reader: async () => (await import('./stl/read-stl.js')).readStl,
  },
  {
    name: 'obj',
    extensions: ['obj'],
    matches: (start) => /^[ \t]*(?:v[tn]?[ \t]+[-+.\d]|mtllib[ \t])/im.test(start) || isAllComments(start),
    reader: async () => (await import('./obj/read-obj.js')).readObj,
  },
];

const SNIFFED_BYTES = 4096;

const hasUtf16Mark = (bytes: Uint8Array): boolean =>
  hasSignature(bytes, [0xff, 0xfe]) || hasSignature(bytes, [0xfe, 0xff]);

/** A long licence can push an OBJ file's first statement past the part that is looked at. */
function isAllComments(start: string): boolean {
  return start.length > SNIFFED_BYTES / 4 && start.split(/[\r\n]/).every((line) => /^\s*(?:#|$)/.test(line));
}

/** Content decides, so a misnamed file still loads. The extension breaks ties, and picks whose error a broken file gets. */
export function formatOf(bytes: Uint8Array, fileName: string): ModelFormat {
  const start = new TextDecoder().decode(bytes.subarray(0, SNIFFED_BYTES));
  const extension = fileName.slice(fileName.lastIndexOf('.') + 1).toLowerCase();
  const named = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (start.startsWith('version https://git-lfs')) {
    throw new NinuaError('INVALID_FILE', 'it is a Git LFS pointer, not the model; run "git lfs pull"');
  }
  const format = named?.matches(start, bytes) ? named : FORMATS.find(({ matches }) => matches(start, bytes));
  if (format) return format;
  if (hasUtf16Mark(bytes)) throw new NinuaError('INVALID_FILE', 'byte 0: it is UTF-16 text; save it as UTF-8');
  if (named) return named;
  const known = FORMATS.flatMap(({ extensions }) => extensions.map((name) => `.${name}`)).join(', ');
  throw new NinuaError('UNKNOWN_FORMAT', `not a model in a known format (${known})`);
}
