import * as THREE from 'three';
import { at, ball, checks, floor, knot, row, stage } from './stage.js';

const lambert = (color, more) => new THREE.MeshLambertMaterial({ color, ...more });

/** Calls `drawOne` for each of `columns` by `rows` parts of the canvas. */
function tiled(renderer, columns, rows, drawOne) {
  const [width, height] = [400 / columns, 300 / rows];
  renderer.setScissorTest(true);
  for (let index = 0; index < columns * rows; index++) {
    const rectangle = [(index % columns) * width, Math.floor(index / columns) * height, width, height];
    renderer.setViewport(...rectangle);
    renderer.setScissor(...rectangle);
    drawOne(index);
  }
}

export function everyToneMapping({ renderer }) {
  const { scene, sun, draw } = stage(renderer);
  sun.intensity = 9;
  scene.add(
    floor(lambert('white', { map: checks() })),
    ...row(
      ball(),
      ['red', 'white', 'royalblue'].map((color) => lambert(color)),
    ),
  );
  const curves = ['No', 'Linear', 'Reinhard', 'Cineon', 'ACESFilmic', 'AgX', 'Neutral', 'Reinhard'];
  tiled(renderer, 4, 2, (index) => {
    renderer.toneMapping = Reflect.get(THREE, `${curves[index]}ToneMapping`);
    renderer.toneMappingExposure = index < 7 ? 0.7 : 3;
    draw();
  });
}

export function linearOutput({ renderer }) {
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
  const { scene, draw } = stage(renderer, { background: 0x8899aa });
  scene.fog = new THREE.Fog(0x8899aa, 4, 12);
  draw(
    floor(),
    row(knot(), [
      lambert('orange'),
      new THREE.MeshToonMaterial({ color: 'orange' }),
      lambert('orange', { transparent: true, opacity: 0.5 }),
    ]),
  );
}

export function transparentCanvas({ renderer }) {
  renderer.setClearColor('navy', 0.25);
  stage(renderer, { background: null }).draw(
    row(ball(1), [lambert('red'), lambert('lime', { transparent: true, opacity: 0.4 })], 1.4),
  );
}

export function pixelRatioAndScissor({ renderer }) {
  renderer.setPixelRatio(2);
  renderer.setSize(200, 150);
  renderer.setClearColor('maroon');
  renderer.clear();
  renderer.setScissorTest(true);
  renderer.setScissor(20, 10, 120, 100);
  renderer.setViewport(50, -20, 200, 150);
  stage(renderer).draw(floor(), new THREE.Mesh(knot(1), lambert('gold')));
}

export function overlayAfterClearDepth({ renderer }) {
  renderer.autoClear = false;
  renderer.setClearColor('darkslategrey');
  renderer.clear();
  stage(renderer, { background: null }).draw(floor(), new THREE.Mesh(ball(1.3), lambert('coral')));
  renderer.clearDepth();
  stage(renderer, { background: null }).draw(new THREE.Mesh(knot(), lambert('cyan')));
}

export function twoScenesShareDepth({ renderer }) {
  stage(renderer).draw(new THREE.Mesh(ball(1.1), lambert('coral')));
  renderer.autoClear = false;
  stage(renderer, { background: null }).draw(new THREE.Mesh(knot(1), lambert('cyan')));
  stage(renderer, { background: null }).draw(at(floor(), 0, -0.5));
}
