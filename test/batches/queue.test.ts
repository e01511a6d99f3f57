import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Queue } from 'bullmq';
import { renderModel } from 'ninua';
import { RenderQueue, startWorker as workHere } from 'ninua/batch';
import { expect, it, onTestFinished } from 'vitest';
import {
  filesUnder,
  linesIn,
  start,
  startNinua,
  startRedis,
  startWorker,
  tinyModel,
} from '../../bench/support/farm.js';
import { drawThroughOutage } from '../../bench/support/outage.js';
import { findProgram, project } from '../../bench/support/places.js';
import { folderWith, ninua } from '../support/command.js';
import { describeIf } from '../support/needs.js';

const { version } = JSON.parse(readFileSync(project('package.json'), 'utf8'));

/** A Redis, and a folder with `in` and `out`. All that is started through it ends with the test. */
async function farmWith(files, ...flags) {
  const folder = folderWith({ 'in/a.obj': tinyModel(1), 'in/b.obj': tinyModel(2), ...files });
  const [root, output] = [join(folder, 'in'), join(folder, 'out')];
  const redis = await startRedis(folder, ...flags);
  onTestFinished(redis.stop);
  const kept = (thing, end = 'close') => {
    onTestFinished(() => thing[end]());
    return thing;
  };
  const attempts = [];
  return {
    ...{ folder, root, output, redis, attempts },
    workHere: async () =>
      kept(
        await workHere({ redis: redis.address, root, output, threads: 1, onModel: (entry) => attempts.push(entry) }),
      ),
    workApart: async (...more) => kept(await startWorker(redis.address, root, output, ...more), 'stop'),
    open: async () => kept(await RenderQueue.open({ redis: redis.address })),
    raw: () => kept(new Queue('ninua', { connection: { host: '127.0.0.1', port: redis.port } })),
  };
}

describeIf(Boolean(findProgram('redis-server')), 'redis-server')('a queue', () => {
  it.each([true, false])(
    'gives what a local run does, though a worker dies and Redis restarts (data kept: %s)',
    async (keepsData) => {
      const { status, local, queued } = await drawThroughOutage(folderWith(), 40, { keepsData });
      expect([status, local.report.length, local.report.filter(({ error }) => error).length]).toEqual([1, 40, 2]);
      expect(queued).toEqual(local);
    },
  );

  it('draws an upload, fails a bad file once, and does nothing twice', async () => {
    const farm = await farmWith({ 'in/bad.obj': 'nothing' });
    const [queue] = await Promise.all([farm.open(), farm.workHere()]);
    const submit = async (options) => {
      const [entries, before] = [{}, farm.attempts.length];
      const onModel = ({ model, files, error }) => Object.assign(entries, { [model]: error?.code ?? files[0] });
      await queue.renderList(['a.obj', 'b.obj', 'bad.obj'], { size: '8', output: 'x', ...options }, { onModel });
      expect(entries).toEqual({
        'a.obj': 'x/a.obj.render.png',
        'b.obj': 'x/b.obj.render.png',
        'bad.obj': expect.stringMatching(/^[A-Z_]+$/),
      });
      return farm.attempts
        .slice(before)
        .flatMap(({ model, skipped }) => (skipped ? [] : [model]))
        .sort();
    };
    const all = ['a.obj', 'b.obj', 'bad.obj'];
    expect([await submit(), await submit()]).toEqual([all, []]);
    writeFileSync(join(farm.root, 'b.obj'), tinyModel(33));
    expect(await submit({ resume: true })).toEqual(['b.obj', 'bad.obj']);
    expect([await submit({ size: '9' }), await submit()]).toEqual([all, all]);

    const { files } = await queue.render('a.obj', { size: '16' });
    const { bytes } = await renderModel(join(farm.root, 'a.obj'), { size: '16' });
    expect(readFileSync(join(farm.output, files[0]))).toEqual(Buffer.from(bytes));
  });

  it('trusts no job', async () => {
    const farm = await farmWith({
      'private.obj': tinyModel(3),
      'private.mtl': 'newmtl paint\nKd 1 0 0\n',
      'package.xml': '',
      'in/painted.obj': `mtllib ../private.mtl\nusemtl paint\n${tinyModel(1)}`,
      'elsewhere/.keep': '',
    });
    mkdirSync(farm.output);
    symlinkSync('../private.obj', join(farm.root, 'link.obj'));
    symlinkSync('../elsewhere', join(farm.output, 'link'));
    const [raw] = [farm.raw(), await farm.workHere()];
    const outcomeOf = async (change, options = {}) => {
      const data = {
        version: 1,
        ninua: version,
        model: 'a.obj',
        folder: '.',
        options: { size: '8', ...options },
        ...change,
      };
      const { id } = await raw.add('render', data);
      await expect.poll(async () => (await raw.getJob(id)).finishedOn).toBeTruthy();
      return (await raw.getJob(id)).failedReason;
    };
    for (const model of ['../private.obj', join(farm.folder, 'private.obj'), 'link.obj'])
      expect(await outcomeOf({ model })).toMatch(/^FILE_FORBIDDEN/);
    for (const options of [{ root: '..' }, { env: '../private.obj' }, { poses: '../private.obj' }])
      expect(await outcomeOf({}, options)).toMatch(/^FILE_FORBIDDEN/);
    expect(await outcomeOf({ model: 'painted.obj' }, { strict: true })).toMatch(/^STRICT_WARNING.*outside/);
    for (const folder of ['..', join(farm.folder, 'elsewhere')])
      expect(await outcomeOf({ folder })).toMatch(/^INVALID_ARGUMENT/);
    expect(await outcomeOf({ folder: 'link' })).toMatch(/^FILE_UNWRITABLE.*a link leads out/);
    expect(await outcomeOf({}, { size: '20000x1', limits: { pictureSide: 1e5 } })).toMatch(
      /"pictureSide" limit of 16384/,
    );
    expect(await outcomeOf({}, { limits: { triangles: 3 } })).toMatch(/"triangles" limit of 3/);
    expect(await outcomeOf({ options: null })).toMatch(/^INVALID_ARGUMENT/);
    expect(await outcomeOf({ ninua: '0.0.1' })).toMatch(/^UNSUPPORTED.*for ninua "0\.0\.1"/);
    expect(Object.keys(filesUnder(farm.output))).toEqual([]);
    expect(await outcomeOf({}, { poses: '2', output: join(farm.folder, 'elsewhere/a.png') })).toBeFalsy();
    expect(readdirSync(join(farm.folder, 'elsewhere'))).toEqual(['.keep']);
  });

  it('gives up a model that keeps killing its workers, but not those beside it', async () => {
    const farm = await farmWith();
    const queue = await farm.open();
    const program = `import { startWorker } from 'ninua/batch';
      const onModel = ({ model }) => model === 'a.obj' && process.kill(process.pid, 'SIGKILL');
      const options = ${JSON.stringify({ redis: farm.redis.address, root: farm.root, output: farm.output })};
      await startWorker({ ...options, stall: 0.5, threads: 2, onModel });`;
    const jobs = Promise.all([
      queue.render('a.obj', { size: '8' }),
      queue.render('b.obj', { size: '8', turntable: 99 }),
    ]);
    let deaths = 0;
    for (; ; deaths++) {
      const worker = start(process.execPath, ['--input-type=module', '-e', program], { cwd: project() });
      onTestFinished(() => worker.stop());
      if ((await Promise.race([worker.exit, jobs])) !== 'SIGKILL') break;
    }
    const [killer, beside] = await jobs;
    expect([deaths, killer.error?.message, beside.files.length]).toEqual([4, expect.stringMatching(/given up/), 99]);
  });

  it('finishes its current job on SIGTERM, and takes no other', async () => {
    const farm = await farmWith();
    const [queue, raw] = [await farm.open(), farm.raw()];
    for (const model of ['a.obj', 'b.obj']) await queue.add(model, { size: '16', turntable: 300, format: 'gif' });
    await expect(queue.add('a.obj', { size: '17', format: 'gif' })).rejects.toThrow('other options');
    const worker = await farm.workApart('--threads=1');
    await expect.poll(() => raw.getActiveCount(), { interval: 5 }).toBeGreaterThan(0);
    expect(await worker.stop('SIGTERM')).toBe(0);
    const { active, completed, waiting } = await raw.getJobCounts();
    expect([active, completed + waiting, linesIn(worker.stdout).length]).toEqual([0, 2, completed]);
    expect(existsSync(join(farm.output, 'a.obj.render.gif'))).toBe(true);
  });

  it('never shows the password', async () => {
    const { redis, root } = await farmWith({}, '--requirepass', 'right-secret');
    const at = (password, rest = '') => `redis://:${password}@127.0.0.1:${redis.port}${rest}`;
    const failures = [
      [['render', 'a.obj', '--redis', at('wrong-secret')], /WRONGPASS/],
      [['render', 'a.obj', '--redis', redis.address], /NOAUTH/],
      [['render', 'a.obj', '--redis', at('right-secret', 'x')], /must be an address/],
      [['worker', at('right-secret')], /usage/],
    ];
    const expectFailure = ([args, message]) => {
      const { stderr } = ninua(args, root);
      expect([linesIn(stderr), stderr.includes('secret')]).toEqual([[expect.stringMatching(message)], false]);
    };
    failures.forEach(expectFailure);
    const env = { ...process.env, NINUA_REDIS_PASSWORD: 'right-secret' };
    const submitter = startNinua(['render', 'a.obj', '--redis', redis.address], { env });
    onTestFinished(() => submitter.stop());
    await submitter.until((_, stderr) => stderr.includes('no worker is connected'));
    await redis.stop();
    expectFailure([['render', 'a.obj', '--redis', at('right-secret')], /cannot use Redis at 127.*ECONNREFUSED/]);
  });

  it('takes a list that is larger than the memory of its submitter', async () => {
    const list = Array.from({ length: 20_000 }, (_, number) => `${'folder/'.repeat(200)}${number}.obj`).join('\n');
    const farm = await farmWith({ 'list.txt': list });
    const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=28' };
    const submitter = startNinua(['render', '--list=list.txt', '--redis', farm.redis.address], {
      env,
      cwd: farm.folder,
    });
    onTestFinished(() => submitter.stop());
    await submitter.until((_, stderr) => stderr.includes('no worker is connected'));
    expect(await farm.raw().getWaitingCount()).toBe(20_000);
  });
});
