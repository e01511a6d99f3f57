// Two workers draw a list while one of them is killed and Redis is restarted.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, linesIn, readReport, startNinua, startRedis, startWorker, tinyModel } from './farm.js';

/** Returns the files and the report of that run, and of a local one. One model in 25 is no model. */
export async function drawThroughOutage(folder, count, { keepsData }) {
  const at = (...names) => join(folder, ...names);
  const models = Array.from({ length: count }, (_, number) => `${number % 3}/${number}.obj`);
  for (const [number, model] of models.entries()) {
    mkdirSync(at('models', model, '..'), { recursive: true });
    writeFileSync(at('models', model), number % 25 === 7 ? 'nothing' : tinyModel(number));
  }
  writeFileSync(at('list.txt'), models.join('\n'));
  const render = (report, ...flags) =>
    startNinua(
      [
        'render',
        '--list',
        at('list.txt'),
        '--size=48',
        '--turntable=3',
        '--pass=depth',
        '--report',
        at(report),
        ...flags,
      ],
      { cwd: at('models') },
    );
  await render('local.jsonl', '-o', at('local')).exit;

  const redis = await startRedis(folder, '--appendonly', keepsData ? 'yes' : 'no');
  const running = [redis];
  try {
    for (const _ of [0, 1])
      running.push(await startWorker(redis.address, at('models'), at('queued'), '--stall=2', '--threads=1'));
    const [, victim, survivor] = running;
    const submitter = render('queued.jsonl', '--redis', redis.address);
    running.push(submitter);
    await victim.until((stdout) => linesIn(stdout).length > count / 2);
    await victim.stop();
    await redis.restart(() => survivor.until((_, stderr) => stderr.includes('lost Redis')));
    const status = await submitter.exit;
    const outcome = (name) => ({
      files: filesUnder(at(name)),
      report: readReport(at(`${name}.jsonl`)).sort((a, b) => (a.model < b.model ? -1 : 1)),
    });
    return { status, local: outcome('local'), queued: outcome('queued') };
  } finally {
    await Promise.all(running.map((each) => each.stop()));
  }
}
