/** The statements of material libraries. */
import { NinuaError } from '../../errors.js';
import { linearToSrgb } from '../../math/color.js';
import { type LoadContext, quoted } from '../load-context.js';
import { utf8Of } from '../text-encoding.js';
import { TextScanner } from '../text-scanner.js';

export interface MapStatement {
  readonly file: string;
  /** The words after each option, by its name without the dash. */
  readonly options: ReadonlyMap<string, string[]>;
}

/** Keywords are in lower case. */
export interface MtlEntry {
  /** The library's folder, with its last slash. */
  readonly folder: string;
  readonly values: Map<string, number[]>;
  readonly maps: Map<string, MapStatement>;
  /** The colours that are given as spectral curves. */
  readonly spectral: string[];
}

const VALUES = /^(?:k[adse]|tf|tr|d|n[si]|illum|p[rmsc]|pcr|anisor?|sharpness)$/;
const MAPS = /^(?:map_\w+|bump|norm|disp|decal|refl)$/;
const ONE_WORD_OPTION = /^-(blendu|blendv|cc|clamp|imfchan|type|colorspace|bm|boost|texres)\s+(\S+)\s+/i;
const NUMBERS_OPTION = /^-(mm|o|s|t)((?:\s+[-+.,\d]+(?:e[-+]?\d+)?(?=\s)){1,3})\s+/i;
/** From CIE XYZ to linear sRGB. */
const FROM_XYZ = [
  [3.2406, -1.5372, -0.4986],
  [-0.9689, 1.8758, 0.0415],
  [0.0557, -0.204, 1.057],
];

const unquoted = (name: string): string => /^"([^"]*)"$/.exec(name)?.[1] ?? name;

/** Options come first. The rest is the file's name, which may hold spaces. */
function mapOf(line: string): MapStatement {
  const options = new Map<string, string[]>();
  // Some programs put the bump multiplier last.
  const last = /\s(-bm\s+\S+)$/i.exec(line);
  let rest = last ? `${last[1]} ${line.slice(0, last.index).trim()}` : line;
  for (;;) {
    const option = ONE_WORD_OPTION.exec(rest) ?? NUMBERS_OPTION.exec(rest);
    if (!option) return { file: unquoted(rest), options };
    options.set(option[1].toLowerCase(), option[2].trim().toLowerCase().split(/\s+/));
    rest = rest.slice(option[0].length);
  }
}

/** Undefined for a spectral curve, which is in a file of another kind. */
function valuesOf(text: TextScanner): number[] | undefined {
  const start = text.at;
  const form = text.word().toLowerCase();
  if (form === 'spectral') return undefined;
  if (form !== 'xyz' && form !== '-halo') text.at = start;
  const values = [text.number()];
  if (text.hasMore()) values.push(text.number(), text.number());
  const [x, y = x, z = x] = values;
  return form === 'xyz' ? FROM_XYZ.map((row) => linearToSrgb(row[0] * x + row[1] * y + row[2] * z)) : values;
}

/** Gathers materials into `entries`, from a library or from among a model's own statements. */
export class MtlStatements {
  /** A bad statement costs only itself. Only the first is reported. */
  problem: NinuaError | undefined;
  private entry: MtlEntry | undefined;

  constructor(
    private readonly folder: string,
    readonly entries = new Map<string, MtlEntry>(),
  ) {}

  /** Reads what follows a keyword. False if that is not one of a material's. */
  read(keyword: string, text: TextScanner): boolean {
    const { entry, entries, folder } = this;
    if (keyword === 'newmtl') {
      this.entry = { folder, values: new Map(), maps: new Map(), spectral: [] };
      const name = text.identifier();
      // The first definition of a name wins.
      if (!entries.has(name)) entries.set(name, this.entry);
    } else if (MAPS.test(keyword)) {
      const map = mapOf(text.rest());
      if (map.file) entry?.maps.set(keyword, map);
    } else if (VALUES.test(keyword)) {
      try {
        const values = valuesOf(text);
        if (values) entry?.values.set(keyword, values);
        else entry?.spectral.push(keyword);
      } catch (error) {
        if (!(error instanceof NinuaError)) throw error;
        this.problem ??= error;
      }
    } else return false;
    return entry !== undefined || keyword === 'newmtl';
  }
}

function parseMtl(bytes: Uint8Array, folder: string, entries: Map<string, MtlEntry>): NinuaError | undefined {
  const statements = new MtlStatements(folder, entries);
  for (const text = new TextScanner(utf8Of(bytes)); text.nextWord(); text.skipLine())
    statements.read(text.word().toLowerCase(), text);
  return statements.problem;
}

/** One statement may name several libraries, or one with spaces in its name. */
export function namesIn(statement: string): string[] {
  return statement
    .split(/(?<=\.mtl"?)\s+/i)
    .map(unquoted)
    .filter(Boolean);
}

/** The materials of the library that has the model's own name, if there is one. It is only a guess, so it never fails. */
export async function readNamesake(context: LoadContext): Promise<Map<string, MtlEntry>> {
  const name = context.fileName.replace(/\.obj$/i, '.mtl');
  const names = name === context.fileName ? [] : [name];
  return (await readLibraries(names, { ...context, warn() {} })).entries;
}

/** A library that is missing or broken is a warning. `complete` tells whether there was none such. */
export async function readLibraries(
  names: readonly string[],
  context: LoadContext,
): Promise<{ entries: Map<string, MtlEntry>; complete: boolean }> {
  const entries = new Map<string, MtlEntry>();
  let complete = true;
  for (const [done, name] of names.entries()) {
    await context.checkpoint({ stage: 'materials', done, total: names.length });
    try {
      const folder = name.slice(0, Math.max(name.lastIndexOf('/'), name.lastIndexOf('\\')) + 1);
      const bytes = await context.files.read(name);
      context.budget.spend('material libraries', bytes.length);
      const problem = parseMtl(bytes, folder, entries);
      if (problem) throw problem;
    } catch (error) {
      if (!(error instanceof NinuaError) || error.code === 'LIMIT_EXCEEDED') throw error;
      context.warn(`material library ${quoted(name)}: ${error.message}`);
      complete = false;
    }
  }
  return { entries, complete };
}
