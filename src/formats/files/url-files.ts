import { messageOf, NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import type { Location } from './location.js';
import { candidatePaths, forbidden, isAbsoluteReference, isUrl, type SideFiles } from './side-files.js';

const MOST_REDIRECTS = 10;

const isWeb = ({ protocol }: URL): boolean => /^https?:$/.test(protocol);

async function bodyOf(response: Response): Promise<Uint8Array> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const counter = new WritableStream<Uint8Array<ArrayBuffer>>({
    write(chunk) {
      size += chunk.length;
      checkLimit('fileBytes', Math.max(size, Number(response.headers.get('content-length'))), "the file's size");
      chunks.push(chunk);
    },
  });
  await response.body?.pipeTo(counter);
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** Many servers, Vite's among them, answer a request for a missing file with the site's first page. */
function unlessWebPage(bytes: Uint8Array, { headers }: Response): Uint8Array {
  // The type alone proves nothing: it is also the default of scripts that hand out files.
  const isMarkup = /^\s*<(?!\?xml|COLLADA)/.test(new TextDecoder().decode(bytes.subarray(0, 1024)));
  if (!isMarkup || !/^text\/html/i.test(headers.get('content-type') ?? '')) return bytes;
  const advice = 'under Vite, put the file in public/ or import its address with ?url';
  throw new NinuaError(
    'FILE_NOT_FOUND',
    `a web page came back in place of the file, so it is not at that address; ${advice}`,
  );
}

/** `fetch` refuses an address with credentials, so they go in a header (RFC 7617). */
function request(url: URL, init: RequestInit): Promise<Response> {
  if (!url.username && !url.password) return fetch(url, init);
  const credentials = `${url.username}:${url.password}`.replace(/%([0-9a-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  const headers = { authorization: `Basic ${btoa(credentials)}` };
  return fetch(url.origin + url.pathname + url.search, { ...init, headers });
}

/** Downloads a file, and tells where it was in the end. `allows` is asked about each address before it is requested. */
export async function download(
  start: URL,
  signal: AbortSignal | undefined,
  allows?: (url: URL) => boolean,
): Promise<{ bytes: Uint8Array; url: URL }> {
  try {
    for (let url = start, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      if (allows ? !allows(url) : hops > 0 && !isWeb(url))
        throw forbidden(
          `${hops > 0 ? 'it redirects to' : 'it is at'} an address outside the model's origin and folder`,
        );
      let response = await request(url, { redirect: 'manual', signal: signal ?? null });
      // A browser tells where a redirect leads only after it has gone there.
      if (response.type === 'opaqueredirect') {
        if (allows) throw forbidden("it redirects, and a browser cannot tell whether that leaves the model's folder");
        response = await request(url, { signal: signal ?? null });
        url = new URL(response.url);
      }
      if (response.ok) return { bytes: unlessWebPage(await bodyOf(response), response), url };
      await response.body?.cancel();
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location)
        throw new NinuaError(
          response.status === 404 ? 'FILE_NOT_FOUND' : 'FILE_UNREADABLE',
          `the server answered ${response.status}`,
        );
      url = new URL(location, url);
    }
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof NinuaError) throw cause;
    // The cause is left behind, because it may hold the whole address.
    throw new NinuaError('FILE_UNREADABLE', `the download failed: ${messageOf((cause as Error).cause ?? cause)}`);
  }
  throw new NinuaError('FILE_UNREADABLE', 'it redirects too many times');
}

/** Side files under the origin and folder of a model's address. */
function urlFiles(model: URL, signal: AbortSignal | undefined): SideFiles {
  const folder = new URL('.', model);
  // Some servers decode these before they resolve a path.
  const allows = (url: URL): boolean =>
    url.origin === folder.origin &&
    url.pathname.startsWith(folder.pathname) &&
    !/%2f|%5c/i.test(url.pathname.slice(folder.pathname.length));
  return {
    async read(reference) {
      if (isUrl(reference) && URL.canParse(reference))
        return (await download(new URL(reference), signal, allows)).bytes;
      let first: unknown;
      for (const path of candidatePaths(reference)) {
        const encoded = path.toWellFormed().split('/').map(encodeURIComponent).join('/');
        if (!URL.canParse(encoded, folder)) continue;
        try {
          return (await download(new URL(encoded, folder), signal, allows)).bytes;
        } catch (error) {
          const tryOthers =
            error instanceof NinuaError &&
            (error.code === 'FILE_NOT_FOUND' || isAbsoluteReference(path) || path.includes('..'));
          if (!tryOthers) throw error;
          first ??= error;
        }
      }
      throw first ?? new NinuaError('FILE_NOT_FOUND', 'it is not a valid address');
    },
  };
}

/** Undefined unless it is a web address. Its credentials and query may be secret, so its name leaves them out. */
export function urlLocation(url: URL): Location | undefined {
  if (!isWeb(url)) return undefined;
  let final = url;
  return {
    name: url.origin + url.pathname,
    async read({ signal }) {
      const downloaded = await download(url, signal);
      final = downloaded.url;
      return downloaded.bytes;
    },
    sideFiles: async ({ signal }) => urlFiles(final, signal),
  };
}
