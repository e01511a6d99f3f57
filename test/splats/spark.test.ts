import { renderModel } from 'ninua';
import { expect, test } from 'vitest';
import { fromDataUrl, withWebGl } from '../../bench/support/browser.js';
import { distance, thumbnail } from '../../bench/support/fidelity.js';
import { corpus, describeWithProgram, describeWithShared } from '../support/needs.js';

describeWithShared('beside Spark', () =>
  describeWithProgram('chromium')('in Chromium', () => {
    test('a scan with harmonics has the same picture from two sides', { timeout: 120_000 }, async () => {
      const [file, side, fov, target] = ['splat/playbot-8k.ply', 256, 45, [0, 0.5, 0]];
      const eyes = [
        [0.5, 1, 2],
        [-1.5, 2, -1],
      ];
      const frames = await withWebGl('SwiftShader', (call) =>
        call('spark.js', 'draw', { file, yDown: true, side, fov, eyes, target }),
      );
      for (const [view, eye] of eyes.entries()) {
        const { bytes } = await renderModel(corpus(file), { size: [side, side], fov, eye, target });
        expect(distance(await thumbnail(bytes), await thumbnail(fromDataUrl(frames[view].picture)))).toBeLessThan(4);
      }
    });
  }),
);
