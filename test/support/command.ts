import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { project } from '../../bench/support/places.js';
import { PATIENCE } from './patience.js';

/** A folder that holds `files`, and is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ninua-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents as string);
  }
  return folder;
}

export function runNode(args, { cwd = project(), node = process.execPath } = {}) {
  const { status, stdout, stderr } = spawnSync(node, args, { cwd, timeout: PATIENCE, maxBuffer: 1 << 28 });
  return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
}

export function ninua(args, cwd?) {
  return runNode([project('dist/cli.js'), ...args], { cwd });
}

/** Runs an ES module's text in a new process, where it can import 'ninua'. */
export function runScript(source, flags = []) {
  return runNode([...flags, '--input-type=module', '-e', source]);
}

/** Node's flags for a program that calls `gc()`. A compiler in the background would keep objects alive while it works. */
export const WITH_GC = ['--expose-gc', '--no-concurrent-recompilation'];
