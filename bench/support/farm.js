// A Redis on loopback, workers, and small models for them: for the tests and benchmarks of batches.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { needProgram, project } from './places.js';

/** A tetrahedron as an OBJ file, of another shape for each number. */
export const tinyModel = (number) =>
  `v 0 0 0\nv 1 0 0\nv ${number % 7} ${1 + number / 100} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n`;

/** Starts a program. `until` waits for it to print something, and `exit` for its status or signal. */
export function start(program, args, options) {
  const child = spawn(program, args, options);
  const started = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name]?.on('data', (text) => (started[name] += text));
  const exit = once(child, 'close').then(([status, signal]) => status ?? signal);
  return Object.assign(started, {
    exit,
    stop: (signal = 'SIGKILL') => child.kill(signal) && exit,
    async until(holds) {
      while (!holds(started.stdout, started.stderr)) {
        if (child.exitCode !== null || child.signalCode) throw new Error(`${args.join(' ')} ended: ${started.stderr}`);
        await new Promise((resume) => setTimeout(resume, 5));
      }
      return started;
    },
  });
}

export const startNinua = (args, options) => start(process.execPath, [project('dist/cli.js'), ...args], options);

export const startWorker = (address, root, output, ...flags) =>
  startNinua(['worker', '--redis', address, '--root', root, '-o', output, ...flags]).until((_, stderr) =>
    stderr.includes('waiting for jobs'),
  );

/** `folder` takes its data, if `flags` make it keep any. */
export async function startRedis(folder, ...flags) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--dir', folder, '--save', '', ...flags];
  const launch = () => start(needProgram('redis-server'), args).until((stdout) => stdout.includes('Ready to accept'));
  let server = await launch();
  return {
    port,
    address: `redis://127.0.0.1:${port}`,
    stop: () => server.stop(),
    async restart(whileAway) {
      await server.stop();
      await whileAway?.();
      server = await launch();
    },
  };
}

/** Every file under a folder, hidden ones too, by its relative path. */
export function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.sort().map((path) => [relative(folder, path), readFileSync(path, 'base64')]));
}

export const linesIn = (text) => text.split('\n').filter(Boolean);
export const readReport = (path) => linesIn(readFileSync(path, 'utf8')).map((line) => JSON.parse(line));
