/** What a string or a URL names in a browser. */
import type { Location } from './location.js';
import { download, urlLocation } from './url-files.js';

export const LOCATIONS = 'an http, https, blob or data URL';

/** A string is an address, relative to the page as in `fetch`. Undefined for one that cannot be read. */
export function locationOf(source: string | URL): Location | undefined {
  const base = globalThis.document?.baseURI ?? location.href;
  if (!URL.canParse(source, base)) return undefined;
  const url = new URL(source, base);
  if (url.protocol !== 'blob:' && url.protocol !== 'data:') return urlLocation(url);
  return {
    name: `the given ${url.protocol} URL`,
    unnamed: true,
    read: async ({ signal }) => (await download(url, signal)).bytes,
  };
}
