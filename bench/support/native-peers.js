// The best conditions for the peers that draw with Mesa's llvmpipe.
import { startDisplay } from './browser.js';
import { run } from './measure.js';
import { needProgram, project } from './places.js';

const OLDEST_MESA = 25;

/** Gives `work` the environment of one display that is already running, so that its start is no peer's time. */
export async function withMesa(work) {
  const version = run(needProgram('dpkg-query'), ['--show', 'libglx-mesa0']).split(/\s/)[1];
  if (Number.parseInt(version, 10) < OLDEST_MESA)
    throw new Error(`Mesa ${version} would slow the peers; docs/performance.md says how to install ${OLDEST_MESA}`);
  console.log(`The peers have Mesa ${version}`);
  const { server, env } = await startDisplay();
  try {
    return await work(env);
  } finally {
    server.kill();
  }
}

/** Runs a script of bench/peers with Debian's Python, which has VTK. */
export const runVtk = (script, args, options) =>
  run('/usr/bin/python3', ['-B', project('bench/peers', script), ...args], options);
