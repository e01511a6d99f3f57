/** Opens zip and gzip files, down to the model in them. */
import { located, NinuaError } from '../../errors.js';
import type { Group } from '../../scene/nodes/group.js';
import { lastPartOf } from '../files/side-files.js';
import { FORMATS, type FormatRead, packingOf, readUnpacked } from '../formats.js';
import { invalidFile, type LoadContext, quoted } from '../load-context.js';
import { Archive } from './archive.js';
import { chooseEntry } from './choose-entry.js';
import { Unpacker } from './unpacker.js';

/** Downloads nest two or three deep. An archive can be made to hold itself. */
const DEEPEST = 8;

/** Archives in the archive become its folders, since the model may be in one and its textures in another. */
async function mountInnerArchives(archive: Archive, context: LoadContext): Promise<void> {
  for (const path of archive.paths) {
    if (!/\.zip$/i.test(path)) continue;
    try {
      if (path.split(/\.zip\//i).length > DEEPEST) throw invalidFile(`archives nest more than ${DEEPEST} deep`);
      context.budget.spend('contents', archive.sizeOf(path));
      archive.mount(`${path}/`, await archive.read(path));
    } catch (error) {
      if (!(error instanceof NinuaError) || error.code === 'LIMIT_EXCEEDED') throw located(error, quoted(path));
      context.warn(`the archive ${quoted(path)} is left out: ${error.message}`);
    }
  }
}

export function readPacked(packed: Uint8Array, root: Group, outer: LoadContext): Promise<FormatRead> {
  const unpacker = new Unpacker(outer.budget, outer.signal);
  const open = async (bytes: Uint8Array, context: LoadContext, depth: number): Promise<FormatRead> => {
    const packing = packingOf(bytes);
    if (!packing) return readUnpacked(bytes, root, context);
    if (depth === DEEPEST) throw invalidFile(`archives nest more than ${DEEPEST} deep`);
    if (packing === 'gzip') {
      const fileName = context.fileName.replace(/\.gz$/i, '');
      return open(await unpacker.gunzip(bytes), { ...context, fileName }, depth + 1);
    }
    context.budget.spend('contents', bytes.length);
    const archive = new Archive(bytes, unpacker);
    const entry = context.choices?.entry;
    const format = entry === undefined && FORMATS.find(({ matchesArchive }) => matchesArchive?.(archive));
    if (format) {
      const read = await format.reader();
      return { format, space: await read(bytes, root, { ...context, archive, files: archive.filesBeside('') }) };
    }
    await mountInnerArchives(archive, context);
    const path = await chooseEntry(archive, entry, context);
    const choices = { ...context.choices, entry: undefined };
    try {
      const inner = { ...context, choices, fileName: lastPartOf(path), files: archive.filesBeside(path) };
      return await open(await archive.read(path), inner, depth + 1);
    } catch (error) {
      throw located(error, quoted(path));
    }
  };
  return open(packed, outer, 0);
}
