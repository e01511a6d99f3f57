// node playwright-cube.js BACK_END FILE: a lit cube to a PNG, with Playwright and Chromium. Prints the driver's name.
import { writeFileSync } from 'node:fs';
import { fromDataUrl, launchChromium, servePages, WEBGL_FLAGS } from '../support/browser.js';

const [backEnd, file] = process.argv.slice(2);
const [server, browser] = await Promise.all([servePages(), launchChromium(WEBGL_FLAGS[backEnd])]);
const page = await browser.newPage();
await page.goto(server.address);
const { name, picture } = await page.evaluate(
  `import('/pages/three-scenes.js').then(({ inWebGl }) => inWebGl({ scene: 'litCube' }))`,
);
writeFileSync(file, fromDataUrl(picture));
console.log(name);
await browser.close();
server.close();
