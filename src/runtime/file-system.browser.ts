/** A page has names of files, but no files. */
import { NinuaError } from '../errors.js';

export function extname(path: string): string {
  return /[^/](\.[^./]*)$/.exec(path)?.[1] ?? '';
}

export function basename(path: string, extension = ''): string {
  return path.slice(path.lastIndexOf('/') + 1, path.length - extension.length);
}

export function unsupported(): never {
  throw new NinuaError('UNSUPPORTED', 'a page cannot write files; call renderModel without output, and use its bytes');
}

export { unsupported as join, unsupported as kindOf };
