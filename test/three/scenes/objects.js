import * as THREE from 'three';
import { Line2 } from 'three/addons/lines/Line2.js';
import { LineGeometry } from 'three/addons/lines/LineGeometry.js';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { at, ball, checks, disc, floor, knot, random, row, stage } from './stage.js';

const standard = (color, more) => new THREE.MeshStandardMaterial({ color, roughness: 0.6, ...more });
const helix = (count) =>
  Array.from(
    { length: count },
    (_, step) => new THREE.Vector3(Math.cos(step * 0.4), (step / count) * 2.4 - 1.2, Math.sin(step * 0.4)),
  );

export function litCube({ renderer }) {
  const cube = new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2), standard(0x44aa88));
  cube.rotation.set(0.4, 0.7, 0);
  stage(renderer).draw(cube);
}

export function groupsAndDrawRange({ renderer }) {
  const box = at(
    new THREE.Mesh(
      new THREE.BoxGeometry(1.6, 1.6, 1.6),
      ['red', 'lime', 'blue', 'yellow', 'cyan', 'magenta'].map((color) => standard(color)),
    ),
    -1.3,
  );
  box.rotation.y = -0.5;
  const part = at(new THREE.Mesh(knot(0.7), standard('orange', { side: THREE.DoubleSide })), 1.3);
  part.geometry.setDrawRange(900, 6000);
  stage(renderer).draw(box, part);
}

export function interleavedAndNormalised({ renderer }) {
  const source = ball(1.5).toNonIndexed();
  const { position, normal, uv } = source.attributes;
  const buffer = new THREE.InterleavedBuffer(new Float32Array(position.count * 5), 5);
  const geometry = new THREE.BufferGeometry()
    .setAttribute('position', new THREE.InterleavedBufferAttribute(buffer, 3, 2))
    .setAttribute('uv', new THREE.InterleavedBufferAttribute(buffer, 2, 0))
    .setAttribute('normal', new THREE.BufferAttribute(new Int8Array(position.count * 3), 3, true))
    .setAttribute('color', new THREE.BufferAttribute(new Uint16Array(position.count * 3), 3, true));
  for (let index = 0; index < position.count; index++) {
    for (const [name, from] of Object.entries({ position, normal }))
      geometry.attributes[name].setXYZ(index, from.getX(index), from.getY(index), from.getZ(index));
    geometry.attributes.uv.setXY(index, uv.getX(index), uv.getY(index));
    geometry.attributes.color.setXYZ(index, uv.getY(index), 1, 0.5);
  }
  stage(renderer).draw(new THREE.Mesh(geometry, standard('white', { map: checks(), vertexColors: true })));
}

export function skinnedMesh({ renderer }) {
  const geometry = new THREE.CylinderGeometry(0.35, 0.35, 3, 24, 24);
  const heights = Array.from({ length: geometry.attributes.position.count }, (_, index) =>
    Math.min(geometry.attributes.position.getY(index) + 1.5, 2.999),
  );
  geometry.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      heights.flatMap((y) => [Math.floor(y), Math.floor(y) + 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      heights.flatMap((y) => [1 - (y % 1), y % 1, 0, 0]),
      4,
    ),
  );
  const bones = [-1.5, 1, 1, 1].map((y) => at(new THREE.Bone(), 0, y));
  for (const index of [1, 2, 3]) bones[index - 1].add(bones[index]);
  const mesh = at(new THREE.SkinnedMesh(geometry, standard('tomato')), 0.5).add(bones[0]);
  mesh.bind(new THREE.Skeleton(bones));
  for (const bone of bones.slice(1)) bone.rotation.z = 0.7;
  mesh.rotation.y = 0.4;
  stage(renderer).draw(mesh);
}

export function morphTargets({ renderer }) {
  const geometry = new THREE.BoxGeometry(1.4, 1.4, 1.4, 8, 8, 8);
  const targets = [geometry.clone().rotateY(0.9), geometry.clone().scale(0.4, 1.8, 1)];
  geometry.morphAttributes.position = targets.map(({ attributes }) => attributes.position);
  geometry.morphAttributes.normal = targets.map(({ attributes }) => attributes.normal);
  const [first, second] = row(geometry, [standard('gold'), new THREE.MeshNormalMaterial()], 2.4);
  first.morphTargetInfluences[0] = 0.7;
  second.morphTargetInfluences = [0.3, 0.8];
  stage(renderer).draw(first, second);
}

function swarm(material, y) {
  const [mesh, next, dummy] = [
    new THREE.InstancedMesh(new THREE.IcosahedronGeometry(0.16, 1), material, 120),
    random(y + 9),
    new THREE.Object3D(),
  ];
  for (let index = 0; index < 120; index++) {
    at(dummy, next() * 5 - 2.5, next() * 1.3, next() * 2 - 1).scale.setScalar(index % 9 ? 0.6 + next() : 0);
    dummy.updateMatrix();
    mesh.setMatrixAt(index, dummy.matrix);
    mesh.setColorAt(index, new THREE.Color().setHSL(next(), 0.8, 0.55));
  }
  mesh.count = 100;
  return at(mesh, 0, y);
}

export function instancesWithColours({ renderer }) {
  stage(renderer).draw(swarm(standard('white'), 0), swarm(new THREE.MeshToonMaterial(), -2));
}

export function batchedMesh({ renderer }) {
  const [batch, next] = [new THREE.BatchedMesh(40, 5000, 12000, standard('white')), random(3)];
  const shapes = [new THREE.ConeGeometry(0.3, 0.6), new THREE.BoxGeometry(0.4, 0.4, 0.4), ball(0.25)].map((shape) =>
    batch.addGeometry(shape),
  );
  for (let index = 0; index < 35; index++) {
    const id = batch.addInstance(shapes[index % 3]);
    batch.setMatrixAt(
      id,
      new THREE.Matrix4()
        .makeRotationZ(next() * 3)
        .setPosition((index % 7) * 0.7 - 2.1, Math.floor(index / 7) * 0.7 - 1.4, 0),
    );
    batch.setColorAt(id, new THREE.Color().setHSL(next(), 0.7, 0.5));
  }
  batch.setVisibleAt(10, false).deleteInstance(17);
  stage(renderer).draw(batch);
}

export function levelsOfDetail({ renderer }) {
  const lods = [2, -1, -6].map((z, place) => {
    const lod = at(new THREE.LOD(), place * 2 - 1, 0, z);
    for (const [level, color] of ['red', 'lime', 'blue'].entries())
      lod.addLevel(
        new THREE.Mesh(new THREE.IcosahedronGeometry(0.7, 2 - level), standard(color, { flatShading: true })),
        level * 5,
      );
    return lod;
  });
  stage(renderer).draw(lods);
}

export function linesOfAllKinds({ renderer }) {
  const geometry = new THREE.BufferGeometry().setFromPoints(helix(40)).scale(0.6, 1, 0.6);
  const lines = [THREE.Line, THREE.LineLoop, THREE.LineSegments].map((Kind, index) =>
    at(
      new Kind(geometry, new THREE.LineBasicMaterial({ color: ['orange', 'cyan', 'white'][index] })),
      index * 1.7 - 1.7,
    ),
  );
  stage(renderer).draw(lines, at(new THREE.GridHelper(6, 6, 0xff4444, 0x888888), 0, -1.3), new THREE.AxesHelper(2));
}

export function dashedLines({ renderer }) {
  const material = new THREE.LineDashedMaterial({ color: 'yellow', dashSize: 0.3, gapSize: 0.15, scale: 1.5 });
  const box = new THREE.LineSegments(new THREE.EdgesGeometry(new THREE.BoxGeometry(3, 2.4, 2)), material);
  stage(renderer).draw(
    box.computeLineDistances(),
    new THREE.Line(new THREE.BufferGeometry().setFromPoints(helix(50)), material).computeLineDistances(),
  );
}

export function fatLines({ renderer }) {
  const points = helix(40);
  const geometry = new LineGeometry().setPositions(points.flatMap((point) => point.toArray()));
  geometry.setColors(points.flatMap((_, index) => new THREE.Color().setHSL(index / 40, 1, 0.5).toArray()));
  const materials = [
    { linewidth: 9, vertexColors: true },
    { linewidth: 0.15, worldUnits: true, dashed: true, dashSize: 0.5, gapSize: 0.2, color: 'pink' },
  ];
  stage(renderer).draw(
    materials.map((settings, index) =>
      at(new Line2(geometry, new LineMaterial(settings)).computeLineDistances(), index * 2.6 - 1.3),
    ),
  );
}

export function points({ renderer }) {
  const next = random(5);
  const cloud = (material, x) => {
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute(
      'position',
      new THREE.Float32BufferAttribute(
        Array.from({ length: 300 }, () => next() * 1.8 - 0.9),
        3,
      ),
    );
    geometry.setAttribute('color', new THREE.Float32BufferAttribute(Array.from({ length: 300 }, next), 3));
    return at(new THREE.Points(geometry, new THREE.PointsMaterial(material)), x);
  };
  stage(renderer).draw(
    cloud({ size: 0.4, map: disc(), transparent: true, depthWrite: false, vertexColors: true }, -1.1),
    cloud({ size: 6, sizeAttenuation: false, color: 'wheat' }, 1.1),
  );
}

export function sprites({ renderer }) {
  const plain = at(new THREE.Sprite(new THREE.SpriteMaterial({ map: checks(), rotation: 0.5 })), -1.5, 0.3);
  plain.scale.set(2, 1, 1);
  const pinned = at(
    new THREE.Sprite(new THREE.SpriteMaterial({ map: disc(), color: 'red', sizeAttenuation: false })),
    0.4,
    0,
    1,
  );
  pinned.scale.setScalar(0.2);
  pinned.center.set(0, 0);
  const group = new THREE.Group().add(
    pinned,
    at(new THREE.Sprite(new THREE.SpriteMaterial({ color: 'cyan', opacity: 0.5 })), 1, -0.6),
  );
  group.rotation.set(0.3, 0.5, 0.4);
  stage(renderer, { eye: [3, 2, 4] }).draw(plain, group, floor());
}

export function layersAndVisibility({ renderer }) {
  const { camera, draw } = stage(renderer);
  const balls = row(
    ball(0.45),
    ['red', 'lime', 'blue', 'yellow', 'white'].map((color) => standard(color)),
    1,
  );
  camera.layers.enable(2);
  balls[0].layers.set(1);
  balls[0].add(at(new THREE.Mesh(knot(0.3), standard('pink')), 0, 1));
  balls[1].layers.set(2);
  balls[2].visible = false;
  balls[2].add(at(new THREE.Mesh(knot(0.3), standard('pink')), 0, 1));
  balls[3].material.visible = false;
  draw(balls);
}

export function mirroredAndSheared({ renderer }) {
  const [mirrored, sheared] = row(knot(0.6), [standard('teal'), standard('orchid')], 2.4);
  mirrored.scale.x = -1;
  sheared.matrixAutoUpdate = false;
  sheared.matrix.makeShear(0.3, 0, 0.4, 0, 0, 0).setPosition(1.2, 0, 0);
  stage(renderer).draw(mirrored, sheared);
}

export function orthographicCamera({ renderer }) {
  const { scene } = stage(renderer);
  const camera = at(new THREE.OrthographicCamera(-3, 5, 3, -3, -5, 9), 2, 2, 2);
  camera.lookAt(0, 0, 0);
  camera.zoom = 1.6;
  camera.updateProjectionMatrix();
  renderer.render(
    scene.add(floor(standard('white', { map: checks() }), 5), new THREE.Mesh(knot(), standard('red'))),
    camera,
  );
}

export function zoomAndViewOffset({ renderer }) {
  const { camera, draw } = stage(renderer);
  Object.assign(camera, { zoom: 1.3, filmOffset: 3, aspect: 1.8, far: 6.5 }).setViewOffset(
    1000,
    600,
    200,
    100,
    600,
    450,
  );
  draw(floor(standard('white', { map: checks() })), new THREE.Mesh(knot(), standard('red')));
}

export function changesBetweenFrames({ renderer }) {
  const { scene, draw } = stage(renderer);
  const map = checks();
  const [moved, recoloured, removed] = row(new THREE.BoxGeometry(), [
    standard('white', { map }),
    standard('red'),
    standard('blue'),
  ]);
  draw(moved, recoloured, removed);
  moved.rotation.y = 0.6;
  moved.geometry.scale(1, 1.8, 1);
  map.image.data.fill(60, 0, 30000);
  map.needsUpdate = true;
  recoloured.material.color.set('lime');
  scene.remove(removed);
  draw(at(new THREE.Mesh(ball(), standard('gold')), 1.7));
}
