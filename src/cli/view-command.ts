import { between, checkOptions, count } from '../checks.js';
import { NinuaError } from '../errors.js';
import { MODEL_CHECKS } from '../formats/load-model.js';
import { type Command, MODEL_FLAGS } from './command.js';
import { number } from './flags.js';
import { say } from './terminal.js';

export const viewCommand: Command = {
  usage: 'ninua view MODEL [flags]',
  summary: 'Serve a viewer for a model, to this machine only, and print its address. Ctrl+C stops it.',
  flags: [
    { name: 'port', value: 'N', help: 'the port to listen on (a free one)', parse: number },
    { name: 'env', value: 'FILE.hdr', help: 'light from a Radiance panorama (a neutral studio)' },
    ...MODEL_FLAGS.filter(({ name }) => name !== 'strict'),
  ],
  examples: ['ninua view helmet.glb', 'ninua view helmet.glb --port 8080 --env room.hdr'],
  async run(models, { port = 0, env, ...options }) {
    if (models.length > 1) throw new NinuaError('INVALID_ARGUMENT', `view takes one model, not ${models.length}`);
    const checkedPort = count(between(0, 65535)(port, '--port'), '--port');
    const { serveViewer } = await import('./viewer-server.js');
    say(await serveViewer(models[0], env as string | undefined, checkOptions(options, MODEL_CHECKS), checkedPort));
    return 0;
  },
};
