import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fromDataUrl, withWebGl } from '../../bench/support/browser.js';
import { output } from '../../bench/support/places.js';
import { forThree, shaderScene } from '../../bench/support/shader-scenes.js';
import { describeWithProgram } from '../support/needs.js';
import { decode, draw } from '../support/pictures.js';
import { BORROWED_CASES } from './borrowed-cases.js';
import { LANGUAGE_CASES } from './language-cases.js';
import { SCENE_CASES } from './scene-cases.js';

const [width, height] = [256, 192];

describeWithProgram('chromium')('shaders match WebGL 2 within 2 levels on 99% of pixels', () => {
  let [inPage, close, closed] = [];
  beforeAll(
    () =>
      new Promise((ready, failed) => {
        closed = withWebGl('SwiftShader', (call) => {
          inPage = call;
          ready();
          return new Promise((resolve) => {
            close = resolve;
          });
        }).catch(failed);
      }),
  );
  afterAll(() => {
    close?.();
    return closed;
  });

  test.for(Object.entries({ ...LANGUAGE_CASES, ...SCENE_CASES, ...BORROWED_CASES }))(
    '%s',
    async ([name, description]) => {
      const { picture } = await inPage('three-shaders.js', 'drawShaders', {
        data: forThree(description),
        width,
        height,
      });
      const theirs = await decode(fromDataUrl(picture));
      const { scene, camera } = shaderScene(description);
      const ours = await draw(scene, camera, [width, height], { samples: 1, background: 'black' });
      scene.destroy();
      writeFileSync(output('shaders', `${name}-webgl.png`), fromDataUrl(picture));
      writeFileSync(output('shaders', `${name}-ninua.png`), await ours.encode('png'));

      let [shown, apart] = [0, 0];
      const colors = new Set();
      for (let at = 0; at < ours.pixels.length; at += 4) {
        const [a, b] = [ours, theirs].map(({ pixels }) => [pixels[at], pixels[at + 1], pixels[at + 2]]);
        colors.add(b[0] + b[1] * 256 + b[2] * 65536);
        // The background would make any picture look closer.
        if (Math.max(...a, ...b) > 0) shown++;
        if (a.some((byte, channel) => Math.abs(byte - b[channel]) > 2)) apart++;
      }
      expect(colors.size).toBeGreaterThan(4);
      expect(apart / shown).toBeLessThanOrEqual(0.01);
    },
  );
});
