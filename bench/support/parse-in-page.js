// node parse-in-page.js FILE.3mf: as parse-once.js, for three.js's 3MF loader, which needs a browser's XML parser.
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { launchChromium, servePages } from './browser.js';

const [path] = process.argv.slice(2);
const [server, browser] = await Promise.all([servePages({ more: { files: dirname(path) } }), launchChromium()]);
const page = await browser.newPage();
await page.goto(server.address);
await page.evaluate(
  async (address) => {
    window.loader = new (await import('three/addons/loaders/3MFLoader.js')).ThreeMFLoader();
    window.bytes = await (await fetch(address)).arrayBuffer();
  },
  `files/${basename(path)}`,
);

const processes = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
const peakOf = ({ id }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1]) / 1024;
let milliseconds = 0;
async function timed(statement) {
  milliseconds += await page.evaluate(`{ const start = performance.now(); ${statement}; performance.now() - start }`);
  return {
    milliseconds,
    megabytes: Math.max(...processes.processInfo.filter(({ type }) => type === 'renderer').map(peakOf)),
  };
}

const parsed = await timed("window.geometry = loader.parse(bytes).getObjectByProperty('isMesh', true).geometry");
const lit = await timed('geometry.computeVertexNormals()');
console.log(JSON.stringify({ triangles: await page.evaluate('geometry.index.count / 3'), parsed, lit }));
await browser.close();
server.close();
