import { expect, it } from 'vitest';
import { runScript } from '../support/command.ts';

const workersStarted = (body) => {
  const { status, stdout, stderr } = runScript(`
    let started = 0;
    process.on('worker', () => started++);
    process.on('exit', () => console.log(started));
    const { Scene, Camera, Framebuffer, createSphere, render } = await import('ninua');
    const scene = new Scene();
    createSphere(scene);
    const draw = (threads) => render(scene, new Camera(scene, { position: [0, 0, 2] }), new Framebuffer(256, 256), { threads });
    ${body}`);
  expect([status, stderr]).toEqual([0, '']);
  return Number(stdout);
};

it('starts no worker until a frame wants one, and none for one thread', () => {
  expect(workersStarted('')).toBe(0);
  expect(workersStarted('await draw(1);')).toBe(0);
});

it('reuses its workers, and lets the process end by itself', () => {
  expect(
    workersStarted('await draw(3); await new Promise((done) => setTimeout(done, 300)); await draw(3); await draw(2);'),
  ).toBe(2);
});
