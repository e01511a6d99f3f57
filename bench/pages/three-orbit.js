// Runs in Chromium: three.js as the peer for the viewer, on a canvas that is shown and dragged in the same way.
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { setUp } from './three-viewer.js';

/** Calls `window.onPicture` for each frame, once the frame has really been drawn. */
export async function showModel(view) {
  const { renderer, scene, camera, name } = await setUp(view);
  renderer.setClearColor(view.background);
  const controls = new OrbitControls(camera, document.body.appendChild(renderer.domElement));
  controls.target.set(...view.target);
  const gl = renderer.getContext();
  let changed = true;
  controls.addEventListener('change', () => {
    changed = true;
  });
  renderer.setAnimationLoop(() => {
    if (!changed) return;
    changed = false;
    renderer.render(scene, camera);
    // One pixel is enough to wait for the frame.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    window.onPicture?.(view.width);
  });
  return name;
}
