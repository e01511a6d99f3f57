import { between, count } from '../checks.js';
import { NinuaError } from '../errors.js';
import { MODEL_OPTIONS } from '../formats/model-options.js';
import { checkAgainst } from '../frame/option-table.js';
import { JOB_OPTIONS } from '../studio/job-options.js';
import type { Command } from './command.js';
import { flagsOf, number } from './flags.js';
import { say } from './terminal.js';

export const viewCommand: Command = {
  usage: 'ninua view MODEL [flags]',
  summary: 'Serve a viewer for a model, to this machine only, and print its address. Ctrl+C stops it.',
  flags: [
    { name: 'port', value: 'N', help: 'the port to listen on (a free one)', parse: number },
    ...flagsOf({ env: JOB_OPTIONS.env, ...MODEL_OPTIONS }),
  ],
  examples: ['ninua view helmet.glb', 'ninua view helmet.glb --port 8080 --env room.hdr'],
  async run(models, { port = 0, env, ...options }) {
    if (models.length > 1) throw new NinuaError('INVALID_ARGUMENT', `view takes one model, not ${models.length}`);
    const checkedPort = count(between(0, 65535)(port, '--port'), '--port');
    const { serveViewer } = await import('./viewer-server.js');
    say(await serveViewer(models[0], env as string | undefined, checkAgainst(options, MODEL_OPTIONS), checkedPort));
    return 0;
  },
};
