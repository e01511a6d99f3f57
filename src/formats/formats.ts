import { hasSignature } from '../bytes.js';
import { NinuaError } from '../errors.js';
import type { Group } from '../scene/nodes/group.js';
import type { Archive } from './archives/archive.js';
import type { LoadContext } from './load-context.js';
import type { Model } from './model.js';
import { hasSplatRecords } from './splats/splat-record.js';
import { fitsBinaryStl, hasBinaryFacet, hasTextFacets } from './stl/structure.js';
import { decoderFor } from './text-encoding.js';

export type UpAxis = 'x' | 'y' | 'z';
export type SignedAxis = UpAxis | `-${UpAxis}`;

/** What a reader says of the nodes that it built. The loader turns and scales them to +Y up and metres. */
export interface FileSpace {
  readonly up: SignedAxis;
  readonly metresPerUnit?: number;
  /** The file's own unit in metres, if the reader has turned that into another. */
  readonly statedUnit?: number;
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
  /** For a format that is itself a zip archive. Its reader gets the open archive as `context.archive`. */
  matchesArchive?(archive: Archive): boolean;
  /** Imports the reader only when a file needs it. */
  reader(): Promise<Reader>;
}

export const FORMATS: readonly ModelFormat[] = [
  {
    name: 'sog',
    extensions: ['sog'],
    // Its meta.json, which must be told from glTF first.
    matches: (start) =>
      /^\s*\{/.test(start) && /"(?:means|scales)"\s*:\s*\{\s*"(?:mins|maxs|shape|files|codebook)"/.test(start),
    matchesArchive: ({ paths }) =>
      [/(?:^|\/)meta\.json$/i, /(?:^|\/)means_l\.\w+$/i].every(
        (name) => paths.filter((path) => name.test(path)).length === 1,
      ),
    reader: async () => (await import('./splats/read-sog.js')).readSog,
  },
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
    extensions: ['dae', 'zae'],
    matches: (start) => /^\s*</.test(start) && /<(?:\w+:)?COLLADA[\s>]/.test(start),
    reader: async () => (await import('./collada/read-collada.js')).readCollada,
  },
  {
    name: 'fbx',
    extensions: ['fbx'],
    matches: (start) => /^(?:Kaydara FBX Binary|\s*; FBX \d)|^\s*FBXHeaderExtension:/m.test(start),
    reader: async () => (await import('./fbx/read-fbx.js')).readFbx,
  },
  {
    name: 'usd',
    extensions: ['usd', 'usda', 'usdc', 'usdz'],
    matches: (start) => /^(?:PXR-USDC|\s*#usda\s)/.test(start),
    // A package starts with its layer and packs nothing. Any other archive is a download, whose model must be looked for.
    matchesArchive: (archive) => /\.usd[ac]?$/i.test(archive.paths[0] ?? '') && archive.isStored(archive.paths[0]),
    reader: async () => (await import('./usd/read-usd.js')).readUsd,
  },
  {
    name: '3mf',
    extensions: ['3mf'],
    matches: () => false,
    matchesArchive: (archive) =>
      archive.has('3D/3dmodel.model') ||
      (archive.has('_rels/.rels') && archive.paths.some((path) => /\.model$/i.test(path))),
    reader: async () => (await import('./3mf/read-3mf.js')).read3mf,
  },
  {
    name: 'step',
    extensions: ['step', 'stp', 'stpz'],
    matches: (start) => /^\s*ISO-10303-21\s*;/.test(start),
    reader: async () => (await import('./step/read-step.js')).readStep,
  },
  {
    name: 'iges',
    extensions: ['iges', 'igs'],
    // Each line ends in the letter of its section and its number.
    matches: (start) => /^.{72}[SG][ 0]{6}1\s*$/m.test(start.slice(0, 81)),
    reader: async () => (await import('./step/read-step.js')).readIges,
  },
  {
    name: 'spz',
    extensions: ['spz'],
    matches: (_, bytes) => hasSignature(bytes, 'NGSP'),
    reader: async () => (await import('./splats/read-spz.js')).readSpz,
  },
  {
    name: 'splat',
    extensions: ['splat'],
    matches: (_, bytes) => hasSplatRecords(bytes),
    reader: async () => (await import('./splats/read-splat.js')).readSplat,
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
    matches: (start) => /^[ \t]*(?:v[tn]?[ \t]+[-+.\d]|(?:mtllib|newmtl)[ \t])/im.test(start) || isAllComments(start),
    reader: async () => (await import('./obj/read-obj.js')).readObj,
  },
];

/** Those of all files that may be a model or hold one. */
export const MODEL_EXTENSIONS = [...FORMATS.flatMap(({ extensions }) => extensions), 'zip', 'gz'];

const SNIFFED_BYTES = 4096;

/** A long licence can push an OBJ file's first statement past the part that is looked at. */
function isAllComments(start: string): boolean {
  return start.length > SNIFFED_BYTES / 4 && start.split(/[\r\n]/).every((line) => /^\s*(?:#|$)/.test(line));
}

/** Content decides, so a misnamed file still loads. The extension breaks ties, and picks whose error a broken file gets. */
function formatOf(bytes: Uint8Array, fileName: string): ModelFormat {
  const start = decoderFor(bytes).decode(bytes.subarray(0, SNIFFED_BYTES));
  const extension = fileName.slice(fileName.lastIndexOf('.') + 1).toLowerCase();
  const named = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (start.startsWith('version https://git-lfs')) {
    throw new NinuaError('INVALID_FILE', 'it is a Git LFS pointer, not the model; run "git lfs pull"');
  }
  const format = named?.matches(start, bytes) ? named : FORMATS.find(({ matches }) => matches(start, bytes));
  if (format) return format;
  if (
    start.startsWith('Rar!\x1a') ||
    hasSignature(bytes, [0x37, 0x7a, 0xbc, 0xaf]) ||
    hasSignature(bytes, 'ustar', 257)
  )
    throw new NinuaError('UNSUPPORTED', 'it is a RAR, 7z or tar archive, and only zip is opened; unpack it first');
  if (named) return named;
  const known = MODEL_EXTENSIONS.map((name) => `.${name}`).join(', ');
  throw new NinuaError('UNKNOWN_FORMAT', `not a model in a known format (${known})`);
}

export function packingOf(bytes: Uint8Array): 'zip' | 'gzip' | undefined {
  if (hasSignature(bytes, 'PK\x03\x04') || hasSignature(bytes, 'PK\x05\x06')) return 'zip';
  return hasSignature(bytes, [0x1f, 0x8b, 8]) ? 'gzip' : undefined;
}

/** What reading a file tells, besides its nodes. */
export interface FormatRead {
  readonly format: ModelFormat;
  readonly space: FileSpace;
}

export async function readUnpacked(bytes: Uint8Array, root: Group, context: LoadContext): Promise<FormatRead> {
  const format = formatOf(bytes, context.fileName);
  if (context.choices?.entry !== undefined)
    throw new NinuaError('INVALID_ARGUMENT', 'the entry option picks a file of a zip archive, and this is not one');
  // An archive can make it far longer than what was uploaded.
  context.budget.spend('contents', bytes.length);
  return { format, space: await (await format.reader())(bytes, root, context) };
}
