import { reject } from '../../checks.js';
import { messageOf, NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { basename } from '../../runtime/file-system.js';
import type { Access, Location } from './location.js';
import { LOCATIONS, locationOf } from './locations.js';
import { asUint8Array, type Bytes, resolvedFiles, type SideFiles } from './side-files.js';

/**
 * A path, a `file:`, `http:` or `https:` URL object, a `File` or `Blob`, or the bytes themselves.
 * In Node a string is always a path. In a browser it is always an address, relative to the page.
 */
export type Source = string | URL | Blob | Bytes;

function blobLocation(blob: Blob): Location {
  const { name } = blob as File;
  return {
    name: name || 'the given Blob',
    unnamed: !name,
    async read() {
      checkLimit('fileBytes', blob.size, "the file's size");
      const bytes = await blob.arrayBuffer().catch((cause: unknown) => {
        throw new NinuaError('FILE_UNREADABLE', messageOf(cause), { cause });
      });
      return asUint8Array(bytes);
    },
  };
}

function locate(source: unknown, name = 'source'): Location {
  let found: Location | undefined;
  if (typeof source === 'string' || source instanceof URL) found = locationOf(source);
  else if (source instanceof ArrayBuffer || ArrayBuffer.isView(source))
    found = { name: 'the given bytes', unnamed: true, read: async () => asUint8Array(source) };
  else if (source instanceof Blob) found = blobLocation(source);
  return found ?? reject(name, `${LOCATIONS}, a File, or bytes`, source);
}

/** How messages name a source. */
export function nameOf(source: Source): string {
  return locate(source).name;
}

/** Its path, address or file name; empty if it has none. */
export function pathOf(source: Source): string {
  const { name, unnamed } = locate(source);
  return unnamed ? '' : name;
}

export function fileNameOf(source: Source): string {
  return basename(pathOf(source));
}

export function checkSource(source: unknown, name: string): Source {
  locate(source, name);
  return source as Source;
}

async function readFrom(location: Location, access: Access): Promise<Uint8Array> {
  const bytes = await location.read(access);
  checkLimit('fileBytes', bytes.length, "the file's size");
  if (bytes.length === 0) throw new NinuaError('INVALID_FILE', 'the file is empty');
  return bytes;
}

/** A resolver, if there is one, is the only way to side files. */
async function filesAround({ sideFiles }: Location, access: Access): Promise<SideFiles> {
  return access.sideFiles ?? (access.resolve || !sideFiles ? resolvedFiles(access.resolve) : sideFiles(access));
}

export async function readSource(source: Source, access: Access): Promise<Uint8Array> {
  return readFrom(locate(source), access);
}

export async function sideFilesOf(source: Source, access: Access): Promise<SideFiles> {
  return filesAround(locate(source), access);
}

/** Reads a model, and finds its side files where it turned out to be. */
export async function openSource(source: Source, access: Access): Promise<{ bytes: Uint8Array; files: SideFiles }> {
  const location = locate(source);
  return { bytes: await readFrom(location, access), files: await filesAround(location, access) };
}
