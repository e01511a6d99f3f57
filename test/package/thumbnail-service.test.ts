import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { renderModel } from 'ninua';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith } from '../support/command.js';
import { asText, triangle } from '../support/gltf.js';
import { instancedModel, plainModel } from '../support/uploads.js';

let [server, address, errors] = [undefined, '', ''];

beforeAll(async () => {
  server = spawn(process.execPath, [project('examples/thumbnail-service/server.js'), '0']);
  server.stderr.on('data', (text) => {
    errors += text;
  });
  address = String(await once(server.stdout, 'data')).trim();
});
afterAll(() => void server.kill());

/** The server may close an idle connection just as it is used again. */
const CLOSING = { connection: 'close' };
const post = (body, query = '') => fetch(address + query, { method: 'POST', body, headers: CLOSING });
const answerTo = async (pending) => {
  const response = await pending;
  return `${response.status} ${await response.text()}`;
};

it('listens on loopback, and answers concurrent uploads with their pictures', async () => {
  expect(new URL(address).hostname).toBe('127.0.0.1');
  const check = async (size) => {
    const response = await post(plainModel(), `?size=${size}`);
    expect(response.headers.get('content-type')).toBe('image/png');
    expect(new Uint8Array(await response.arrayBuffer())).toEqual((await renderModel(plainModel(), { size })).bytes);
  };
  await Promise.all(['8', '16', '24', '32', '40', '48'].map(check));
});

it('says what is wrong with a request', async () => {
  expect(await answerTo(post('not a model'))).toMatch(/^422 UNKNOWN_FORMAT/);
  expect(await answerTo(post(instancedModel(20_000_000)))).toMatch(/^413 LIMIT_EXCEEDED/);
  expect(await answerTo(post(plainModel(), '?size=4096'))).toMatch(/^400 .*2048/);
  expect(await answerTo(post(plainModel(), '?size=large'))).toMatch(/^400 /);
  expect(await answerTo(fetch(address, { headers: CLOSING }))).toMatch(/^405 /);
  const oversized = request(address, { method: 'POST', headers: { 'content-length': 60_000_000 } });
  oversized.flushHeaders();
  expect((await once(oversized, 'response'))[0].statusCode).toBe(413);
  oversized.destroy();
});

it("reads none of the server's files", async () => {
  const model = triangle();
  const path = `${folderWith({ 'private.bin': model.binary })}/private.bin`;
  expect(await answerTo(post(asText(model, path)))).toMatch(/^422 FILE_NOT_FOUND/);
});

it('carries on after clients hang up', async () => {
  const cut = request(address, { method: 'POST', headers: { 'content-length': 1000 } }).on('error', () => {});
  cut.write('glTF');
  const impatient = request(`${address}?size=2048`, { method: 'POST' }).on('error', () => {});
  await once(impatient.end(instancedModel(50_000)), 'finish');
  // By the time that a later request has its answer, the server has taken these two in.
  await answerTo(fetch(address, { headers: CLOSING }));
  for (const client of [cut, impatient]) client.destroy();
  expect([(await post(plainModel())).status, errors]).toEqual([200, '']);
});
