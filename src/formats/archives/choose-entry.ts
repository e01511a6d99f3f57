/** Which of an archive's files is the model. */
import { NinuaError } from '../../errors.js';
import { listOf } from '../choice.js';
import { candidatePaths, lastPartOf, looseName } from '../files/side-files.js';
import { FORMATS } from '../formats.js';
import { decodeUri, type LoadContext, quoted } from '../load-context.js';
import type { Archive } from './archive.js';

/** By how much of a model's look each keeps. CAD formats come after their meshes, since they need an optional package. */
const RICHEST_FIRST = 'glb gltf usdz usdc usda usd fbx zae dae 3mf obj sog spz splat ply stl step stp'.split(' ');

function modelAt(path: string): { path: string; stem: string; rank: number }[] {
  const [, stem, extension] = /^(.*?)\.(\w+)(?:\.gz)?$/s.exec(looseName(lastPartOf(path))) ?? [];
  if (!FORMATS.some(({ extensions }) => extensions.includes(extension))) return [];
  const rank = RICHEST_FIRST.indexOf(extension);
  return [{ path, stem, rank: rank < 0 ? RICHEST_FIRST.length : rank }];
}

/** The document that a .zae file's manifest names. A broken manifest costs nothing if there is a document anyway. */
async function colladaRoot(archive: Archive, context: LoadContext): Promise<string | undefined> {
  if (!archive.has('manifest.xml')) return undefined;
  const [{ parseXml }, bytes] = await Promise.all([import('../xml/xml.js'), archive.read('manifest.xml')]);
  const manifest = await parseXml(bytes, context).catch(() => undefined);
  const root = manifest?.root.descendants().find(({ tag }) => tag === 'dae_root');
  return root && candidatePaths(decodeUri(root.text.trim().replace(/#.*/s, ''))).find((path) => archive.has(path));
}

function ask(problem: string, paths: readonly string[]): NinuaError {
  const message = `${problem}; the entry option (--entry) picks one of ${listOf(paths.map(quoted))}`;
  return new NinuaError('INVALID_ARGUMENT', message);
}

/** `wanted` is a path in the archive, or its last parts. */
export async function chooseEntry(archive: Archive, wanted: string | undefined, context: LoadContext): Promise<string> {
  const { paths } = archive;
  const models = paths.flatMap(modelAt);
  const offered = models.map(({ path }) => path);
  if (wanted !== undefined) {
    const [path] = candidatePaths(wanted);
    const matches = paths.filter((other) => `/${looseName(other)}`.endsWith(`/${looseName(path)}`));
    if (archive.has(path) || matches.length === 1) return archive.has(path) ? path : matches[0];
    if (matches.length > 0) throw ask(`several files of the archive are named ${quoted(wanted)}`, matches);
    throw ask(`the archive has no ${quoted(wanted)}`, offered.length > 0 ? offered : paths);
  }
  const firstDocument = /\.zae$/i.test(context.fileName) ? offered.find((path) => /\.dae$/i.test(path)) : undefined;
  const stated = (await colladaRoot(archive, context)) ?? firstDocument;
  if (stated !== undefined) return stated;
  if (paths.length === 1) return paths[0];
  if (models.length === 0) {
    const contents = listOf(paths.map(quoted)) || 'nothing';
    throw new NinuaError('UNKNOWN_FORMAT', `the zip archive has no model in a known format; it holds ${contents}`);
  }
  const [richest, next] = models.toSorted((a, b) => a.rank - b.rank);
  if (next?.rank !== richest.rank && models.every(({ stem }) => stem === richest.stem)) return richest.path;
  throw ask(`the archive holds ${models.length} models`, offered);
}
