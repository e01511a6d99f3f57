/** Lets three.js's own loaders work in Node, by replacing the three that all others read through. */
import { readFile } from 'node:fs/promises';
import { unescape as unescapeAddress } from 'node:querystring';
import { Cache, FileLoader, ImageBitmapLoader, ImageLoader, type Loader } from 'three';
import { loadTexture, NinuaError, Scene } from '../../index.js';

type Callback<T> = ((value: T) => void) | undefined;

/** Programs and files write names as a browser reads them: percent-encoded, with a query, or with backslashes. */
function asAddress(path: string): string {
  return unescapeAddress(path.replace(/[?#].*/s, '').replaceAll('\\', '/'));
}

async function readPath(path: string): Promise<Uint8Array> {
  const missing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';
  try {
    if (path.startsWith('file:')) return await readFile(new URL(path));
    return await readFile(path).catch((error) => (missing(error) ? readFile(asAddress(path)) : Promise.reject(error)));
  } catch (error) {
    const problem = missing(error) ? 'there is no such file' : (error as Error).message;
    throw new NinuaError(missing(error) ? 'FILE_NOT_FOUND' : 'FILE_UNREADABLE', `${path}: ${problem}`, {
      cause: error,
    });
  }
}

async function readAddress(address: string, { requestHeader }: Loader): Promise<Uint8Array> {
  if (!/^(?:https?|data|blob):/i.test(address)) return readPath(address);
  const response = await fetch(address, { headers: requestHeader });
  if (!response.ok) throw new NinuaError('FILE_UNREADABLE', `${address}: the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** As `fetch` would give it for each `responseType`. */
function bodyOf(bytes: Uint8Array, { responseType }: FileLoader): Promise<unknown> {
  const response = new Response(bytes as Uint8Array<ArrayBuffer>);
  if (responseType === 'arraybuffer') return response.arrayBuffer();
  return responseType === 'blob' ? response.blob() : responseType === 'json' ? response.json() : response.text();
}

/** In the form of `ImageData`. */
async function decode(bytes: Uint8Array): Promise<object> {
  const scene = new Scene();
  try {
    const { image } = await loadTexture(scene, bytes);
    return { width: image?.width, height: image?.height, data: image?.read() };
  } finally {
    scene.destroy();
  }
}

/** A `load` method, which keeps its manager and three.js's cache informed. */
function loadWith<L extends Loader>(kind: string, convert: (bytes: Uint8Array, loader: L) => Promise<unknown>) {
  return function load(
    this: L,
    url: string | URL,
    onLoad: Callback<unknown>,
    _: unknown,
    onError: Callback<unknown>,
  ): void {
    const { manager } = this;
    const address = manager.resolveURL(`${this.path ?? ''}${url ?? ''}`);
    const key = `${kind}:${address}`;
    manager.itemStart(address);
    Promise.resolve(Cache.get(key) ?? readAddress(address, this).then((bytes) => convert(bytes, this)))
      .then((result) => {
        Cache.add(key, result);
        onLoad?.(result);
      })
      .catch((error) => {
        manager.itemError(address);
        // With nobody to tell, a picture would be drawn without the file, in silence.
        if (!onError && !manager.onError) throw error;
        onError?.(error);
      })
      .finally(() => manager.itemEnd(address));
  };
}

/**
 * Makes `GLTFLoader`, `TextureLoader`, `HDRLoader` and their kin read paths, as well as URLs, and decode images with
 * ninua's codecs. It changes three.js's `FileLoader`, `ImageLoader` and `ImageBitmapLoader`, and defines the global
 * `self`, which `GLTFLoader` needs. In a browser it does nothing.
 *
 * @example
 * installLoaders();
 * const { scene } = await new GLTFLoader().loadAsync('models/chair.glb');
 */
export function installLoaders(): void {
  Object.assign(FileLoader.prototype, { load: loadWith('file', bodyOf) });
  for (const { prototype } of [ImageLoader, ImageBitmapLoader])
    Object.assign(prototype, { load: loadWith('image', decode) });
  if (typeof self === 'undefined') Object.assign(globalThis, { self: globalThis });
}
