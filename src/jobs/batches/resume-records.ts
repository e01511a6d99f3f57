/**
 * Resume records. A model's record is written after its files, and says what they were made from. So where there is a
 * record, the files were complete, whenever the program was killed.
 */
import { createHash } from 'node:crypto';
import { readFileSync, realpathSync, rmSync, type Stats, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { FileIdentity } from '../../runtime/file-system.js';
import { installation } from '../../runtime/installation.js';
import { nextTurn } from '../../runtime/platform.js';
import { JOB_OPTIONS } from '../../studio/job-options.js';
import type { JobSettings } from '../../studio/job-settings.js';
import { Drafts } from '../drafts.js';
import { runJob } from '../run-job.js';
import type { JobWriter, Written } from './batch.js';
import { RECORDS_FOLDER } from './mirror.js';

const RECORD_VERSION = 1;

interface ResumeRecord {
  readonly version: number;
  readonly ninua: string;
  /** As it was listed. */
  readonly model: string;
  /** A hash of the options that decide what is written. */
  readonly options: string;
  /** From the model's folder, with size and time of modification. Only a path: it was looked for and not found. */
  readonly inputs: [path: string, size?: number, modified?: number][];
  /** From the output folder. */
  readonly outputs: [path: string, size: number][];
  readonly warnings: string[];
}

/** The options that name a file or folder to read, if they are strings. */
export const PATH_OPTIONS: readonly string[] = Object.entries(JOB_OPTIONS).flatMap(([name, entry]) =>
  'flag' in entry && 'value' in entry.flag && /FILE|DIR/.test(entry.flag.value) ? [name] : [],
);

export const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

const route = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');

/** The same for the same job, wherever its folders are mounted and in whatever order its options were given. */
function optionsHash({ output, threads, timeout, timings, limits, ...settings }: JobSettings, home: string): string {
  const entries = Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [
      name,
      typeof value === 'string' && PATH_OPTIONS.includes(name) ? route(home, value) : value,
    ]);
  return hashOf(JSON.stringify(entries.sort(([a], [b]) => (a < b ? -1 : 1))));
}

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** The calls are synchronous, because they then take a fraction of the time. */
function readIfCurrent(
  path: string,
  expected: Partial<ResumeRecord>,
  home: string,
  folder: string,
): Written | undefined {
  try {
    const written = statOf(path)?.mtimeMs;
    if (written === undefined) return undefined;
    const record: ResumeRecord = JSON.parse(readFileSync(path, 'utf8'));
    const files = record.outputs.map(([output]) => join(folder, output));
    const isCurrent =
      Object.entries(expected).every(([name, value]) => record[name as keyof ResumeRecord] === value) &&
      record.inputs.every(([input, size, modified]) => {
        const stats = statOf(resolve(home, input));
        return stats?.size === size && stats?.mtimeMs === modified;
      }) &&
      files.every((file, index) => {
        const stats = statOf(file);
        return stats?.size === record.outputs[index][1] && stats.mtimeMs <= written;
      });
    return isCurrent ? { files, warnings: record.warnings, skipped: true } : undefined;
  } catch {
    // A record that cannot be read only costs drawing its model again.
    return undefined;
  }
}

/** Skipping models never waits for anything, so it lets the event loop run this often. */
const SKIPS_PER_TURN = 64;
let skips = 0;
/** By the path of their record. */
const underWay = new Map<string, Promise<unknown>>();

export interface RecordKeeping {
  readonly folder: string;
  /** Nothing is written outside this. It exists, and is `folder` or holds it. */
  readonly root: string;
  readonly resume: boolean;
  /** The model as it was listed, if its source is another path. */
  readonly listed?: string;
}

/** Writes a record after each job's files, and with `resume` skips jobs whose record is current. */
export function recordingWriter({ folder, root, resume, listed }: RecordKeeping): JobWriter {
  const realRoot = realpathSync(root);
  return async (request, options) => {
    const { source, settings } = request;
    const home = dirname(source as string);
    const key = hashOf(route(folder, settings.output as string));
    const path = join(folder, RECORDS_FOLDER, key.slice(0, 2), `${key}.json`);
    const identity = {
      version: RECORD_VERSION,
      ninua: installation().version,
      model: listed ?? (source as string),
      options: optionsHash(settings, home),
    };
    // A list may name a model twice, and both jobs would use one folder of drafts.
    while (underWay.has(path)) await underWay.get(path)?.catch(() => {});
    const done = resume && readIfCurrent(path, identity, home, folder);
    if (done && ++skips % SKIPS_PER_TURN === 0) await nextTurn();
    if (done) return done;

    const stamp = ({ path, size, modified }: FileIdentity): ResumeRecord['inputs'][number] =>
      size === undefined ? [route(home, path)] : [route(home, path), size, modified];
    const work = async (drafts: Drafts): Promise<Written> => {
      drafts.beforeCommit = () => rmSync(path, { force: true });
      const result = await runJob(request, { ...options, drafts });
      // Side files are read at one time, in no fixed order.
      const inputs = [...new Map(Array.from(result.filesRead, (file) => [file.path, stamp(file)])).values()].sort();
      const outputs = result.files.map((file): [string, number] => [route(folder, file), statSync(file).size]);
      const record: ResumeRecord = { ...identity, inputs, outputs, warnings: result.warnings };
      await drafts.add({ name: path, bytes: Buffer.from(`${JSON.stringify(record)}\n`) });
      await drafts.commit([]);
      return result;
    };
    const confinement = { root: realRoot, drafts: join(folder, RECORDS_FOLDER, `${key}.drafts`) };
    const writing = Drafts.use(work, confinement).finally(() => underWay.delete(path));
    underWay.set(path, writing);
    return writing;
  };
}
