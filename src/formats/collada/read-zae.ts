/** A .zae file: a zip archive of a COLLADA document and its images. */
import { unzipSync } from 'fflate/browser';
import { located, messageOf, NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { candidatePaths, looseName, type SideFiles } from '../files/side-files.js';
import type { Reader } from '../formats.js';
import { decodeUri, invalidFile, quoted } from '../load-context.js';
import { parseXml } from '../xml/xml.js';
import { readCollada } from './read-collada.js';

const DIRECTORY_ENTRY_BYTES = 46;

/** Checks all stated sizes before anything is unpacked. The names are loose ones, with forward slashes. */
function unpack(bytes: Uint8Array): Map<string, Uint8Array> {
  let [unpacked, packed] = [0, 0];
  try {
    unzipSync(bytes, {
      filter({ size, originalSize }) {
        unpacked += originalSize;
        packed += size + DIRECTORY_ENTRY_BYTES;
        checkLimit('unpackedBytes', unpacked, "the size of the archive's contents");
        if (packed > bytes.length) throw new Error('its files overlap');
        return false;
      },
    });
    return new Map(
      Object.entries(unzipSync(bytes)).map(([name, file]) => [looseName(name.replaceAll('\\', '/')), file]),
    );
  } catch (error) {
    if (error instanceof NinuaError) throw error;
    throw invalidFile(
      `the zip archive, which ends at byte ${bytes.length}, is damaged or cut short (${messageOf(error)})`,
    );
  }
}

function filesIn(entries: ReadonlyMap<string, Uint8Array>, folder: string): SideFiles {
  const byBaseName = new Map(Array.from(entries, ([name, file]) => [name.slice(name.lastIndexOf('/') + 1), file]));
  return {
    async read(reference) {
      const paths = [
        ...candidatePaths(folder + reference),
        ...candidatePaths(reference).map((path) => folder + path),
      ].map(looseName);
      const file =
        paths.map((path) => entries.get(path)).find(Boolean) ?? paths.map((path) => byBaseName.get(path)).find(Boolean);
      if (file) return file;
      throw new NinuaError('FILE_NOT_FOUND', 'it is not in the archive');
    },
  };
}

export const readZae: Reader = async (bytes, root, context) => {
  const entries = unpack(bytes);
  const manifest = entries.get('manifest.xml');
  // A broken manifest costs nothing if the archive holds a document anyway.
  const listed =
    manifest &&
    (await parseXml(manifest, context).catch(() => undefined))?.root
      .descendants()
      .find(({ tag }) => tag === 'dae_root');
  const stated = candidatePaths(looseName(decodeUri(listed?.text.trim().replace(/#.*/s, '') ?? '')));
  const documents = [...entries.keys()].filter((name) => name.endsWith('.dae') && !name.startsWith('__macosx/'));
  const name = stated.find((path) => entries.has(path)) ?? documents[0];
  if (name === undefined) throw new NinuaError('UNKNOWN_FORMAT', 'it is a zip archive with no COLLADA document in it');
  const files = filesIn(entries, name.slice(0, name.lastIndexOf('/') + 1));
  try {
    return await readCollada(entries.get(name) as Uint8Array, root, { ...context, files });
  } catch (error) {
    throw located(error, quoted(name));
  }
};
