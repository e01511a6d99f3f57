// `npm install && npm test` compares the scene with its picture in snapshots/. A failure writes the two pictures and
// their difference to out/. `npm test -- --update` accepts the new one.
import { join } from 'node:path';
import { toMatchImageSnapshot } from 'jest-image-snapshot';
import { NinuaRenderer } from 'ninua/three';
import { expect, it } from 'vitest';
import { createScene } from './scene.js';

expect.extend({ toMatchImageSnapshot });

it('draws the knot', async () => {
  const { scene, camera } = createScene();
  const renderer = new NinuaRenderer({ antialias: true });
  renderer.setSize(200, 150);
  renderer.render(scene, camera);

  expect(Buffer.from(await renderer.encode('png'))).toMatchImageSnapshot({
    // No tolerance: one step in one pixel fails, on an anti-aliased edge too.
    customDiffConfig: { threshold: 0, includeAA: true },
    failureThreshold: 0,
    customSnapshotIdentifier: 'knot',
    customSnapshotsDir: join(import.meta.dirname, 'snapshots'),
    customDiffDir: join(import.meta.dirname, 'out'),
  });
});
