/** Reads a list of models, one path on a line, as editors, spreadsheets and shells save it. */
import { createReadStream, existsSync } from 'node:fs';
import { NinuaError } from '../../errors.js';
import { unreadable } from '../../runtime/file-system.js';

/** No system allows a longer path. */
const LONGEST_LINE = 32_768;

/** PowerShell writes UTF-16. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** A line ends at either character of a CRLF, or at the NUL of `find -print0`. */
async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let [decoder, rest]: [TextDecoder | undefined, string] = [undefined, ''];
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(/[\r\n\0]/);
    rest = lines.pop() as string;
    if (rest.length > LONGEST_LINE) throw new NinuaError('INVALID_FILE', 'it is not a list with one path on a line');
    yield* lines;
  }
  yield rest + (decoder?.decode() ?? '');
}

/** Empty for a blank line or a comment. A line that names a file just as it stands is left alone. */
function pathOn(line: string): string {
  const trimmed = line.trim().replace(/[,;\s]+$/, '');
  const unquoted = /^"(.*)"$/.exec(trimmed)?.[1].replaceAll('""', '"') ?? /^'(.*)'$/.exec(trimmed)?.[1];
  const path = unquoted ?? (trimmed.startsWith('#') ? '' : trimmed);
  const tidy = path.replaceAll('\\', '/');
  return tidy !== line && existsSync(line) ? line : tidy;
}

/**
 * The paths in a list file, or in standard input for `'-'`, read as they are asked for.
 *
 * @example
 * await renderList(readList('models.txt'), { output: 'out' });
 */
export async function* readList(path: string): AsyncGenerator<string> {
  try {
    for await (const line of linesOf(path === '-' ? process.stdin : createReadStream(path))) {
      const model = pathOn(line);
      if (model) yield model;
    }
  } catch (cause) {
    const { code, message } = unreadable(cause);
    throw new NinuaError(code, `${path}: ${message}`, { cause });
  }
}
